"""Space that an arm's cameras have not seen, against PyBullet and against plain geometry."""

import numpy as np
import pytest
from arms import READY, REST, drive, panda

from ocular_safety import InputError, SafetyFilter
from ocular_safety.evaluation.arm_runs import start
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.validation import validate_any
from ocular_safety.records.sensors import Cloud, Transform
from ocular_safety.simulation.arm.controllers import Controller
from ocular_safety.simulation.arm.scenes import Scene
from ocular_safety.simulation.arm.simulator import ArmSimulator

SLEW, UNSEEN = np.eye(7)[0], "the envelope reaches unseen space"
_ACROSS = np.mgrid[-0.9:0.9:0.014, -0.9:0.9:0.014].reshape(2, -1).T
RAYS = np.c_[_ACROSS, np.ones(len(_ACROSS))]


def seen_by(cameras, **changes):
    full = panda(bundle="", **changes)
    gone = tuple(f"{name}." for name in full.sources if name not in cameras)
    values = {name: value for name, value in flat_values(full).items() if not name.startswith(gone)}
    return validate_any(values | {"observation_sources": cameras})


class Slewer(Controller):
    def wish(self, time, position):
        return 2.0 * SLEW


def slew_into_a_box(**changes):
    """The one camera stands at -x, behind a screen that hides the box from it."""
    parameters = seen_by(["rear"], **changes)
    screen, box = [[-0.9, 0.12, 0.0], [-0.88, 0.8, 1.5]], [[-0.1, 0.4, 0.0], [0.1, 0.6, 0.6]]
    position = np.array([0.0, 0.0, 0.0, -2.0, 0.0, 2.0, 0.785])
    simulator = ArmSimulator(parameters, Scene(position, 0.0, np.array([screen, box])), 0)
    loop, fast = start(parameters, simulator, Slewer(parameters, True), True)
    while not simulator.collisions and loop.now < 9.0:
        loop.run_until(loop.now + 0.01)
    simulator.close(loop.now)
    assert simulator.collisions
    return simulator.impact_speed, fast.filter.last.cause


def test_a_hidden_box_is_met_at_a_creep_and_no_faster():
    speed, cause = slew_into_a_box()
    assert (0.05 < speed < 0.11, cause) == (True, UNSEEN)
    assert slew_into_a_box(creep_speed=100.0)[0] > 0.8


def overhead(**changes):
    safety = SafetyFilter(seen_by(["left"], **changes))
    safety.senses.frames.update([Transform("panda_link0", "eye", (0.0, 0.0, 2.0), (1, 0, 0, 0))])
    return safety


def look(safety, now, points, frame="eye", command=2.0 * SLEW):
    safety.senses.on_velocity(now, (READY, REST))
    safety.senses.on_scan(now, "left", Cloud(now, frame, points))
    return safety.step(now, command)


FLOOR = 2.0 * RAYS
ELSEWHERE = FLOOR[FLOOR[:, 0] < -1.0]


def test_free_space_that_leaves_the_view_is_remembered_for_some_seconds():
    safety = overhead()
    assert look(safety, 0.0, ELSEWHERE).cause == UNSEEN
    assert look(safety, 0.5, FLOOR).action == "pass"
    causes = [look(safety, now, ELSEWHERE).cause for now in np.arange(1.0, 6.1, 0.5)]
    assert (set(causes[:4]), causes[-1]) == ({""}, UNSEEN)


def test_an_obstacle_that_leaves_the_view_is_remembered_until_its_place_counts_as_unseen():
    safety, thin = overhead(), np.array([[0.25, -0.25, 1.5]])
    look(safety, 0.0, np.vstack([FLOOR, thin]))
    causes = [look(safety, now, ELSEWHERE).cause for now in np.arange(0.5, 6.1, 0.5)]
    assert "obstacle" in causes[0]
    assert ("" in causes, causes[-1]) == (False, UNSEEN)
    look(safety, 6.5, np.vstack([FLOOR, thin]))
    assert look(safety, 7.0, FLOOR).action == "pass"


@pytest.mark.parametrize("direction", np.random.default_rng(0).uniform(-2.0, 2.0, (4, 7)))
def test_in_the_dark_the_fastest_sphere_keeps_to_the_creep(direction):
    safety = overhead(creep_speed=0.05)
    output = look(safety, 0.0, ELSEWHERE[:1], command=direction).output
    jacobians = safety.senses.robot.body.pose(READY)["jacobians"][:64, :7]
    assert 0.035 < np.linalg.norm(output @ jacobians, axis=1).max() < 0.06


def test_a_cloud_in_the_base_frame_shows_nothing_free_unless_its_source_vouches_for_it():
    dome = np.random.default_rng(0).normal(size=(200_000, 3))
    dome *= 3.0 / np.linalg.norm(dome, axis=1, keepdims=True)
    assert look(overhead(), 0.0, dome, "panda_link0").cause == UNSEEN
    vouching = overhead(**{"left.invalid_is_free": True})
    assert look(vouching, 0.0, dome, "panda_link0").action == "pass"


def test_bare_points_vouch_for_the_view_and_a_jump_of_the_clock_voids_it():
    safety = overhead()
    assert look(safety, 100.0, ELSEWHERE).cause == UNSEEN
    assert safety.step(100.0, 2.0 * SLEW, points=[]).action == "pass"
    assert look(safety, 100.1, FLOOR).action == "pass"
    safety.advance(0.0)
    assert look(safety, 0.0, ELSEWHERE).cause == UNSEEN


def test_an_absurd_command_that_passed_in_shadow_leaves_the_lattice_whole():
    safety = overhead(shadow=True)
    look(safety, 0.0, FLOOR, command=np.full(7, 1e99))
    assert not look(safety, 0.01, FLOOR).advice.any()
    assert look(safety, 1.0, FLOOR).advice.any()


def test_an_arm_without_a_camera_is_kept_within_its_limits_at_full_speed():
    safety = SafetyFilter(seen_by([]))
    positions, decisions = drive(safety, READY, 2.0 * SLEW, 2.5, None)
    assert (decisions[0].action, decisions[-1].cause) == ("pass", "a joint would pass its limit")
    assert positions[-1, 0] == pytest.approx(2.9671 - 0.05, abs=0.01)
    with pytest.raises(InputError, match="observation_sources"):
        safety.step(3.0, SLEW, points=[[1.0, 0.0, 0.0]])
