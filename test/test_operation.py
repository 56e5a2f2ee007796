"""Zones, the hold, docking, shadow mode, changes while running, and being no nuisance."""

import math

import numpy as np
import pytest
from conftest import make_filter, make_loop, robot_parameters
from plant import box, wall
from test_driving import outputs

from ocular_safety import InputError

AHEAD, REST = (1.0, 0.0, 0.0), (0.0, 0.0, 0.0)
SQUARE = "[[0.6, 0.5], [0.6, -0.5], [-0.6, -0.5], [-0.6, 0.5]]"
NEAR = [[0.5, y] for y in np.linspace(-0.2, 0.2, 9)]


def zone(action, **values):
    settings = {"action_type": action, "points": SQUARE, **values}
    return {"polygons": ["near"], **{f"near.{name}": value for name, value in settings.items()}}


def test_a_stop_zone_halts_the_robot_early_and_lets_it_leave():
    loop = make_loop([wall(1.5)], zone("stop"), noise=0.01)
    last = loop.drive((0.2, 0.0, 0.0), 9.0)[-1]
    assert (last.zone, last.cause) == ("near", "blocked: zone near")
    assert 0.25 < loop.plant.gap() < 0.37
    assert outputs(loop.drive((-0.3, 0.0, 0.0), 0.6))[-1, 0] == -0.3


@pytest.mark.parametrize("speed", [0.5, -0.5])
def test_a_stop_zone_does_not_trap_the_robot_in_a_corridor(speed):
    loop = make_loop([wall(0.4, math.pi / 2), wall(0.4, -math.pi / 2)], zone("stop"), noise=0.01)
    loop.drive((speed, 0.0, 0.0), 5.0)
    assert loop.plant.pose[0] / math.copysign(1.0, speed) == pytest.approx(0.48, abs=0.05)


@pytest.mark.parametrize(
    ("settings", "command", "expected"),
    [
        (zone("slowdown", slowdown_ratio=0.3), (0.5, 0.0, 0.2), (0.15, 0.0, 0.06)),
        (zone("limit", linear_limit=0.4, angular_limit=0.5), (1.0, 0.0, 2.0), (0.25, 0.0, 0.5)),
        (zone("limit", type="circle", radius=9.0, linear_limit=0.2), (0.5, 0, 0), (0.2, 0, 0)),
        (zone("slowdown", min_points=5), (0.5, 0.0, 0.0), (0.5, 0.0, 0.0)),
        (zone("stop", enabled=False), (0.5, 0.0, 0.0), (0.5, 0.0, 0.0)),
    ],
)
def test_zones_scale_a_command_as_the_collision_monitors_do(settings, command, expected):
    safety, beside = make_filter(**settings), [[x, 0.49] for x in (-0.5, -0.4, -0.3, -0.2)]
    for tick in range(30):
        output = safety.step(tick * 0.05, command, REST, beside).output
    np.testing.assert_allclose(output, expected)


def test_a_hold_stops_the_robot_between_commands_and_releases_it_gently():
    safety = make_filter()
    safety.step(0.0, AHEAD, AHEAD, [])
    safety.is_held = True
    assert safety.recheck(0.01).cause == safety.step(0.05, AHEAD).cause == "held"
    assert not safety.step(2.0, AHEAD, REST, []).output.any()
    safety.is_held = False
    assert safety.step(2.05, AHEAD, REST, []).output[0] == pytest.approx(0.04)


def test_docking_reaches_its_own_margin():
    loop = make_loop([wall(1.0)], {"margin": 0.15, "docking_margin": 0.03}, noise=0.005)
    loop.drive((0.2, 0.0, 0.0), 6.0)
    assert loop.plant.gap() == pytest.approx(0.15, abs=0.01)
    loop.safety.dock(True)
    loop.drive((0.2, 0.0, 0.0), 3.0)
    assert loop.plant.gap() == pytest.approx(0.03, abs=0.01)


@pytest.mark.parametrize(
    ("setting", "mode"), [({"shadow": True}, "shadow"), ({"enabled": False}, "disabled")]
)
def test_shadow_and_disabled_change_nothing_but_say_what_they_would(setting, mode):
    safety = make_filter(**setting)
    decision = safety.step(0.0, AHEAD, AHEAD, NEAR)
    assert (decision.mode, decision.action) == (mode, "stop")
    assert (tuple(decision.output), tuple(decision.advice)) == (AHEAD, REST)
    assert not any(safety.recheck(tick / 100) for tick in range(1, 200))
    assert tuple(safety.step(2.0, AHEAD).output) == AHEAD
    assert "older than source_timeout" in safety.last.mode_cause
    assert tuple(safety.step(2.0, (math.nan, 0, 0)).output) == REST
    safety.is_held = True
    assert safety.step(2.1, AHEAD, AHEAD, []).output.any() == (mode == "shadow")


def test_leaving_shadow_mode_checks_the_command_that_stands():
    safety = make_filter(shadow=True)
    safety.step(0.0, AHEAD, AHEAD, NEAR)
    safety.reconfigure(robot_parameters())
    assert tuple(safety.recheck(0.01).output) == REST


@pytest.mark.parametrize(
    "change",
    [
        {"margin": 0.5},
        {"robot.braking": [0.5, 0, 2]},
        {"robot.footprint": SQUARE},
        {"robot.max_velocity": [0.9, 0, 2]},
    ],
)
def test_a_change_while_running_applies_to_the_next_command(change):
    safety = make_filter()
    assert safety.step(0.0, AHEAD, AHEAD, [[1.3, 0.0]]).action == "pass"
    safety.reconfigure(robot_parameters(**change))
    assert safety.step(0.02, AHEAD, AHEAD).output[0] < 1.0


def test_a_set_with_one_change_that_needs_a_restart_is_refused_whole():
    safety = make_filter()
    with pytest.raises(InputError, match=r"^odom_topic cannot change without a restart"):
        safety.reconfigure(robot_parameters(margin=1.0, odom_topic="other"))
    assert safety.step(0.0, AHEAD, AHEAD, [[1.3, 0.0]]).action == "pass"


@pytest.mark.parametrize(
    "trap", [box(1.5, 0.0, 0.05), box(1.0, 0.0, 0.5)[1:]], ids=["post", "dead end"]
)
def test_a_robot_that_stays_stopped_reports_that_it_is_blocked(trap):
    loop = make_loop(trap, noise=0.01)
    causes = [decision.cause for decision in loop.drive((0.5, 0.0, 0.0), 12.0)]
    assert "blocked: obstacle in the envelope" in causes[-60:]
    assert loop.plant.least_gap > 0.02


def test_someone_who_approaches_a_robot_at_rest_does_not_move_it():
    safety = make_filter()
    for tick in range(20):
        assert not safety.step(tick * 0.05, REST, REST, [[1.0 - 0.05 * tick, 0.0]]).output.any()


@pytest.mark.parametrize("seed", range(5))
def test_passes_a_doorway_30_cm_wider_than_itself_without_slowing(seed):
    jambs = box(2.0, 0.45, 0.1) + box(2.0, -0.45, 0.1)
    loop = make_loop([*jambs, [(2, 0.5), (2, 5)], [(2, -0.5), (2, -5)]], noise=0.02, seed=seed)
    loop.drive((0.5, 0.0, 0.0), 1.0)
    assert outputs(loop.drive((0.5, 0.0, 0.0), 6.0))[:, 0].min() > 0.475


def test_scans_at_5_hz_cause_no_stutter_under_default_timeouts():
    loop = make_loop([wall(9.0), wall(0.35, math.pi / 2)], {"source_timeout": 0.0}, noise=0.02)
    loop.ticks_per_scan = 20
    speeds = outputs(loop.drive((1.0, 0.0, 0.0), 12.0))[:, 0]
    braking = speeds[speeds.argmax() :]
    assert (braking - np.minimum.accumulate(braking)).max() < 0.05
    assert np.diff(speeds).min() >= -0.04 - 1e-9
    assert loop.plant.pose[0] > 8.6


def test_bursty_teleoperation_causes_no_stutter():
    loop, random = make_loop([wall(30.0)], noise=0.02), np.random.default_rng(0)
    gaps = np.where(random.random(200) < 0.6, 1, random.integers(10, 28, 200))
    loop.is_command_due = set(np.cumsum(gaps).tolist()).__contains__
    speeds = outputs(loop.drive((0.5, 0.0, 0.0), 10.0))[:, 0]
    assert (np.diff(speeds) >= 0.0).all()
    assert (speeds[25:] == 0.5).all()


def test_with_a_270_degree_lidar_it_turns_on_the_spot_in_the_open():
    loop = make_loop(box(0, 0, 4.0), noise=0.02)
    loop.plant.field_of_view, loop.plant.beams = math.radians(270), 270
    turns = outputs(loop.drive((0.0, 0.0, 1.0), 10.0))[:, 2]
    assert turns.min() > 0.0
    assert loop.plant.pose[2] > math.tau
    assert (turns[-80:] == 1.0).all()
