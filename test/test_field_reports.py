"""Faults that users of other projects have reported, where no other test has the very input."""

import math

import numpy as np
import pytest
from conftest import make_filter, make_loop
from plant import wall
from test_driving import outputs
from test_filter import points_at
from test_sensing import points_of

from ocular_safety.bundle.files import bundle_for
from ocular_safety.evaluation.distances import floor_knowledge, tell
from ocular_safety.evaluation.sabotage import StarvedSolver
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.inference import open_session
from ocular_safety.records.sensors import Imu, Odometry, Scan

AHEAD, REST = (1.0, 0.0, 0.0), (0.0, 0.0, 0.0)


def test_every_way_to_say_no_range_in_one_scan():
    safety = make_filter()
    ranges = np.array([math.nan, math.inf, -math.inf, 0.0, 0.5])
    safety.senses.on_scan(0.0, "scan", Scan(0.0, "base_link", -0.2, 0.1, 0.05, 10.0, ranges))
    np.testing.assert_allclose(np.hypot(*points_of(safety).T), [0.252, 0.5], atol=1e-3)
    assert safety.step(0.0, (0.1, 0.0, 0.0), REST).output.tolist() == [0.0, 0.0, 0.0]


def test_the_solvers_tolerance_never_passes_a_bound():
    safety = make_filter()
    assert safety.step(0.0, AHEAD, AHEAD, [[1.15, 0.15]]).action == "correct"
    problem = safety.robot.linearisation
    low, high = (
        safety.robot.corrected(np.array(AHEAD), bound[-2:]) for bound in (problem.low, problem.high)
    )
    for bound, excess, expected in ((problem.low, -1.2e-3, low), (problem.high, 1.2e-3, high)):
        assert (safety.robot.corrected(np.array(AHEAD), bound[-2:] + excess) == expected).all()


def test_a_reused_solver_answers_as_a_fresh_one_a_hundred_times():
    scenes = [[1.15, 0.0]], [[1.15, 0.2]], [[0.0, 1.0]], []
    fresh = [make_filter().step(0.0, AHEAD, AHEAD, points).output.tobytes() for points in scenes]
    assert len(set(fresh)) > 1
    safety = make_filter()
    for points, expected in list(zip(scenes, fresh, strict=True)) * 100:
        safety.reset()
        assert safety.step(0.0, AHEAD, AHEAD, points).output.tobytes() == expected


def test_a_solver_out_of_iterations_brakes_says_so_and_recovers():
    safety = make_filter()
    working, safety.solver = safety.solver, StarvedSolver(safety.robot.linearisation)
    decision = safety.step(0.0, AHEAD, AHEAD, points_at(1.15))
    assert (decision.action, decision.output[0]) == ("brake", pytest.approx(0.92))
    safety.solver = working
    assert safety.step(0.05, AHEAD, decision.output, points_at(1.05)).action == "correct"


@pytest.mark.parametrize("gap", [0.06, 0.04])
def test_a_command_a_hundred_times_the_limit_does_not_jump_the_margin(gap):
    loop = make_loop([wall(0.25 + gap)], speeding=(50.0, 50.0, 50.0))
    loop.drive((200.0, 0.0, 0.0), 2.0)
    assert loop.plant.least_gap >= min(gap, 0.05) - 1e-9
    assert outputs(loop.drive((-200.0, 0.0, 0.0), 0.2))[:, 0].min() >= -0.8 * 0.25 - 1e-9


def test_a_skid_on_a_floor_that_looks_dry_is_not_taken_for_rest(sim_parameters):
    safety = SafetyFilter(sim_parameters.model_copy(update={"context_timeout": 9.0}))
    tell(safety, *floor_knowledge(safety.parameters, 0, 0.0, cell_size=0.1))
    safety.senses.on_odometry(0.0, Odometry(0.0, "", REST, (2.0, 0.0, 0.0)))
    for tick in range(1, 51):
        safety.senses.motion.on_imu(
            Imu(tick / 50, "base_link", REST, (-0.98, 0, 9.81), (0, 0, 0, 1))
        )
        safety.senses.on_odometry(tick / 50, Odometry(tick / 50, "", REST, REST))
    assert safety.senses.motion.latest.velocity[0] == pytest.approx(2.0 - 0.98, abs=0.01)


def test_onnx_runtime_gets_one_thread_that_does_not_spin(sim_parameters):
    options = open_session(bundle_for(sim_parameters).dynamics_model).get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 1)
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"
