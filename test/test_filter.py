"""The library's interface, and what it does with bad input."""

import dataclasses
import math
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROBOT, make_filter, make_loop
from hypothesis import given, settings
from hypothesis import strategies as st
from plant import Plant, wall
from scipy.optimize import minimize

from ocular_safety import InputError
from ocular_safety.filter.qp import CorrectionSolver
from ocular_safety.records.sensors import Odometry, Transform
from ocular_safety.robots.kind import Linearisation

AHEAD, REST = (1.0, 0.0, 0.0), (0.0, 0.0, 0.0)


def points_at(distance):
    return np.column_stack([np.full(41, distance), np.linspace(-1.0, 1.0, 41)])


def test_runs_without_ros_or_the_slow_nodes_libraries():
    program = f"""
import sys
from ocular_safety import SafetyFilter
decision = SafetyFilter.from_file({str(ROBOT)!r}).step(0.0, [1, 0, 0], [1, 0, 0], [[1.1, 0.0]])
print(decision.action, *{{"rclpy", "onnxruntime", "pybullet", "matplotlib"}} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, timeout=200, check=True
    )
    assert result.stdout.split() == [b"correct"]


def test_nothing_is_compiled_after_construction():
    from numba.core import event

    loop = make_loop([wall(1.0)], noise=0.01)
    with event.install_recorder("numba:compile") as compiled:
        loop.drive((2, 0, 1), 3.0)
        loop.safety.envelope()
        frozen = np.float32(points_at(2.0))
        frozen.flags.writeable = False
        for points in (frozen, points_at(2.0).T.copy().T, [[1, 2, 3]], []):
            loop.safety.step(4, (1, 0, 0), np.float32(REST), points)
    assert not compiled.buffer


@pytest.mark.parametrize(("speed", "distance"), [(1.0, 0.3), (2.0, 0.27), (2.0, 1.0)])
def test_a_wall_too_near_to_stop_for_gives_zero(speed, distance):
    velocity = (speed, 0.0, 0.0)
    decision = make_filter().step(0.0, velocity, velocity, points_at(distance))
    assert (decision.action, decision.output.tolist()) == ("stop", [0.0, 0.0, 0.0])


@pytest.mark.parametrize("point", [(0.24, 0.0), (0.02, 0.0)])
def test_a_point_inside_the_footprint_blocks_only_its_own_side(point):
    assert make_filter().step(0.0, (0.05, 0, 0), REST, [point]).action == "stop"
    assert make_filter().step(0.0, (-0.05, 0, 0), REST, [point]).action == "pass"


def test_zero_passes_at_once_at_any_speed():
    decision = make_filter().step(0.0, REST, (2.0, 0.0, 0.0), points_at(0.5))
    assert (decision.action, decision.output.tolist()) == ("pass", [0.0, 0.0, 0.0])


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.floats()] * 8), min_size=1, max_size=5))
def test_any_numbers_give_a_finite_answer_within_limits(steps):
    safety = SHARED
    safety.reset()
    for index, numbers in enumerate(steps):
        output = safety.step(0.05 * index, numbers[:3], numbers[3:6], [numbers[6:]]).output
        assert (np.abs(output) <= (2.0, 0.0, 2.0)).all()
        assert output[0] == 0.0 or abs(output[0]) <= abs(numbers[0]) + 1e-9


SHARED = make_filter()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((0.0, [1.0, 0.0], REST, []), "command"),
        ((0.0, AHEAD, [1.0], []), "velocity"),
        ((0.0, AHEAD, REST, [1.0, 2.0]), "points"),
        ((0.0, AHEAD, REST, np.ones((400_001, 2))), "400,000"),
        ((math.nan, AHEAD, REST, []), "time"),
    ],
)
def test_a_wrong_shape_is_refused_by_name(arguments, named):
    with pytest.raises(InputError, match=named):
        make_filter().step(*arguments)


@pytest.mark.parametrize(
    ("velocity", "points", "cause"),
    [
        (None, [], "odometry: nothing received"),
        (REST, None, "scan: nothing received"),
        ((math.nan, 0, 0), [], "odometry: the velocity is not finite"),
        (REST, [[math.nan, math.nan]], "scan: every point is NaN"),
    ],
)
def test_a_missing_or_broken_input_stops_the_robot_until_it_is_back(velocity, points, cause):
    safety = make_filter()
    decision = safety.step(0.0, AHEAD, velocity, points)
    assert (decision.mode, decision.action, decision.output.any()) == ("fault", "stop", False)
    assert decision.cause.startswith(cause)
    assert safety.step(0.05, AHEAD, REST, []).output[0] > 0.0


@pytest.mark.parametrize("silent", ["scan", "odometry"])
def test_the_timer_stops_the_robot_when_an_input_goes_stale(silent):
    safety = make_filter(command_timeout=1.0)
    safety.step(0.0, AHEAD, AHEAD, [])
    if silent == "scan":
        safety.senses.on_velocity(0.2, AHEAD)
    else:
        safety.senses.on_points(0.2, [])
    assert safety.recheck(0.29) is None
    decision = safety.recheck(0.31)
    assert (decision.cause, decision.output.any()) == (
        f"{silent}: older than source_timeout",
        False,
    )


def test_after_command_timeout_it_sends_zeros_and_then_falls_silent():
    safety = make_filter(source_timeout=5.0)
    safety.step(0.0, AHEAD, AHEAD, [])
    answers = [safety.recheck(tick / 100) for tick in range(1, 200)]
    sent = [answer for answer in answers if answer]
    assert not any(answer.output.any() for answer in sent)
    assert (sent[0].stamp, sent[-1].stamp) == pytest.approx((0.31, 1.3), abs=0.011)
    assert safety.status(2.0).action == "idle"


def test_a_timer_that_stalled_past_the_zeros_still_sends_one():
    safety = make_filter()
    safety.step(0.0, AHEAD, AHEAD, [])
    assert safety.recheck(60.0).output.tolist() == [0.0, 0.0, 0.0]


def test_the_timer_answers_an_obstacle_that_appears_between_commands():
    safety = make_filter()
    safety.step(0.0, AHEAD, AHEAD, [])
    safety.senses.on_points(0.01, points_at(0.6))
    assert safety.recheck(0.01).action == "stop"


@pytest.mark.parametrize("stamp", [98.0, 1.7e9])
def test_a_command_from_another_time_is_refused(stamp):
    decision = make_filter().step(100.0, AHEAD, AHEAD, [], stamp=stamp)
    assert not decision.output.any()
    assert "use_sim_time" in decision.cause


def test_a_slow_loop_gets_a_longer_envelope():
    def action_after(period):
        safety = make_filter()
        safety.step(0.0, AHEAD, AHEAD, [])
        return safety.step(period, AHEAD, AHEAD, points_at(1.2)).action

    assert (action_after(0.02), action_after(0.25)) == ("pass", "correct")


def test_a_clock_that_jumps_back_voids_the_data_but_not_the_mounts():
    safety, scan = make_filter(), dataclasses.replace(Plant([]).scan(100.0), frame="laser")
    safety.senses.frames.update([Transform("base_link", "laser", (0, 0, 0), (0, 0, 0, 1))])
    safety.senses.on_scan(100.0, "scan", scan)
    assert safety.step(100.0, AHEAD, AHEAD).action == "pass"
    assert safety.recheck(1.0).mode == "fault"
    safety.senses.on_odometry(1.0, Odometry(1.0, "", REST, AHEAD))
    safety.senses.on_scan(1.0, "scan", dataclasses.replace(scan, stamp=1.0))
    assert safety.step(1.0, AHEAD).action == "pass"


class Liar:
    def __init__(self, answer):
        self.answer = answer

    def solve(self):
        return None if self.answer is None else np.array(self.answer)


@pytest.mark.parametrize("answer", [None, (0.0, 0.0), (math.nan, math.nan), (50.0, -50.0)])
def test_the_gate_stops_in_time_whatever_the_solver_says(answer):
    loop = make_loop([wall(5.0)])
    loop.safety.solver = Liar(answer)
    decisions = loop.drive((2.0, 0.0, 0.0), 8.0)
    assert "brake" in {decision.action for decision in decisions}
    assert 0.02 < loop.plant.least_gap < 0.15


def test_the_solver_agrees_with_a_second_one_as_problems_change():
    random, problem = np.random.default_rng(0), Linearisation.empty(4, 3)
    solver = CorrectionSolver(problem, max_iterations=1000)
    for number in range(200):
        free = np.array([1.0, number % 2, number % 2])
        rows = random.normal(size=(4, 3))
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        low = rows @ (free * random.uniform(-0.1, 0.1, 3)) - random.uniform(0.0, 0.05, 4)
        problem.gradients[:, :4], problem.low[:4], problem.high[:4] = rows.T, low, 1e30
        problem.low[4:], problem.high[4:] = -0.1 * free, 0.1 * free
        expected = minimize(
            lambda x: x @ x,
            np.zeros(3),
            bounds=list(zip(-0.1 * free, 0.1 * free, strict=True)),
            constraints={"type": "ineq", "fun": lambda x, a=rows, b=low: a @ x - b},
            tol=1e-12,
        ).x
        np.testing.assert_allclose(solver.solve(), expected, atol=5e-4)
        if number % 2:
            np.testing.assert_allclose(solver.iterate(), expected, atol=5e-4)
    # Some of the problems with three free variables have no closed form.
    assert 100 < solver.iterated < 160


def test_equal_runs_give_equal_bytes():
    def run():
        decisions = make_loop([wall(2.0, 0.5)], noise=0.02).drive((2.0, 0.0, 0.1), 4.0)
        return b"".join(decision.output.tobytes() for decision in decisions)

    assert run() == run()
