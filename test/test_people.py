import math

import numpy as np
import pytest
import shapely
from conftest import OMNI, make_filter
from plant import body_at, box, wall
from walking import body, busy_loop, legs

from ocular_safety.records.sensors import Transform
from ocular_safety.records.tracks import FUTURE_STEPS, STEP, Tracks
from ocular_safety.robots.planar.crowd import swept_gap

AHEAD, REST = (1.5, 0.0, 0.0), (0.0, 0.0, 0.0)
MOVER = "something that moves could reach the envelope"
TRACKER = {"people.topic": "tracks"}
HALL = box(0.0, 0.0, 11.0)


def tracks(now, positions=(), velocities=(), frame="base_link", paths=None):
    count = len(positions)
    return Tracks(now, frame, np.arange(count), positions, velocities, np.full(count, 0.25), paths)


def decide(safety, told, command=AHEAD):
    safety.reset()
    safety.senses.on_velocity(0.0, command)
    safety.senses.people.on_tracks(0.0, told)
    return safety.step(0.0, command, command, [])


@pytest.mark.parametrize("shape", [body, legs])
@pytest.mark.parametrize(
    ("start", "velocity"), [((9.0, 0.0), (-1.4, 0.0)), ((3.4, -4.2), (0.0, 1.3))]
)
def test_the_robot_is_at_rest_before_a_walker_could_touch_it(shape, start, velocity):
    speeds = {}
    for is_tracked in (False, True):
        loop = busy_loop(HALL, [shape(start, velocity)], {"people.from_scans": is_tracked})
        loop.drive(AHEAD, 5.5)
        speeds[is_tracked] = max(loop.plant.contact_speeds, default=0.0)
    assert speeds[True] == 0.0
    assert speeds[False] > 0.3


def test_the_robot_brakes_without_a_jolt_and_drives_on_afterwards():
    loop = busy_loop(HALL, [body((9.0, 0.9), (-1.4, 0.0))])
    decisions = loop.drive(AHEAD, 9.0)
    speeds = np.array([decision.output[0] for decision in decisions])
    assert MOVER in {decision.cause for decision in decisions}
    assert np.diff(speeds).min() > -0.8 * 0.05 - 1e-6
    assert speeds[-1] == 1.5


def test_the_gap_to_the_swept_ground_is_shapelys():
    safety, random = make_filter(), np.random.default_rng(0)
    for turn in (0.0, 0.3, -1.5):
        command = np.array([0.25 if turn < 0.0 else 1.2, 0.0, turn])
        safety.reset()
        safety.step(0.0, command, command, [])
        state = safety.robot.states[0]
        path = state["paths"][0]
        poses = path["poses"][: path["count"]]
        knots = poses["x"], poses["y"], np.arctan2(poses["sin"], poses["cos"])
        steps = np.linspace(0.0, len(poses) - 1.0, 300)
        dense = np.column_stack([np.interp(steps, range(len(poses)), each) for each in knots])
        swept = shapely.union_all([body_at(pose) for pose in dense])
        for x, y in random.uniform(-1.0, 2.0, (100, 2)):
            gap = swept_gap(state["shape"], path, path["count"], x, y)
            assert gap == pytest.approx(swept.distance(shapely.Point(x, y)), abs=0.015)


@pytest.mark.parametrize("deviation", [0.5, 1.5])
def test_the_nearest_walker_that_lets_a_command_pass_is_where_the_closed_form_says(deviation):
    safety = make_filter(**TRACKER, **{"people.deviation": deviation})
    braking_time = 1.5 / (0.9 * 0.8)
    at_rest, travel = 0.13 + braking_time, 1.5 * (0.13 + braking_time / 2.0)
    needed = 0.25 + travel + 0.03 + 0.05 + 0.25 + 1.4 * at_rest + deviation * (at_rest + 0.1)
    far, near = (tracks(0.0, [(needed + more, 0.0)], [(-1.4, 0.0)]) for more in (0.03, -0.03))
    assert decide(safety, far).action == "pass"
    decision = decide(safety, near)
    assert (decision.action, decision.cause) == ("correct", MOVER)
    assert 1.45 < decision.output[0] < 1.5


def test_tracks_are_placed_by_their_frame_and_may_bring_a_path():
    safety = make_filter(**TRACKER, **{"people.deviation": 0.1})
    left = 0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5)
    safety.senses.frames.update([Transform("base_link", "camera", (1.0, 0.0, 0.0), left)])
    coming, going = (tracks(0.0, [(3.0, 0.0)], [(speed, 0.0)], "camera") for speed in (-1.5, 1.5))
    assert decide(safety, coming).cause == MOVER
    assert safety.senses.people.tracks().positions[0] == pytest.approx((1.0, 3.0))
    assert decide(safety, going).action == "pass"
    going.paths = [[(3.0 - 1.5 * STEP * step, 0.0) for step in range(1, FUTURE_STEPS + 1)]]
    assert decide(safety, going).cause == MOVER


@pytest.mark.parametrize("overrides", [{}, OMNI])
def test_the_robot_may_leave_someone_who_stands_but_not_close_in(overrides):
    safety, near = make_filter(**TRACKER, **overrides), tracks(0.0, [(0.6, 0.0)], [(0.02, 0.0)])
    assert decide(safety, near, (-0.3, 0.0, 0.0)).action == "pass"
    assert decide(safety, near, (0.3, 0.0, 0.0)).cause == MOVER


@pytest.mark.parametrize(
    ("apart", "has_company", "keeps_off"),
    [(0.2, True, True), (0.2, False, False), (0.45, True, False)],
)
def test_among_walkers_the_robot_leaves_room_before_two_legs_but_not_a_chair(
    apart, has_company, keeps_off
):
    standing = [body((3.0, side * apart / 2.0), (0.0, 0.0), 0.06) for side in (-1.0, 1.0)]
    walker = body((-2.0, -4.0), (0.0, 0.8))
    loop = busy_loop(HALL, standing + [walker] * has_company)
    loop.drive(REST, 2.5)
    loop.drive((0.8, 0.0, 0.0), 6.0)
    gap = 3.0 - 0.06 - 0.25 - loop.plant.pose[0]
    assert 0.25 < gap < 0.5 if keeps_off else gap < 0.15


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ({"stamp": -5.0}, "stamps are 5 s old"),
        ({"frame": "map"}, "TF does not connect frame 'map'"),
        ({"positions": [(9.0, math.nan)]}, "positions holds a number that is not finite"),
        ({"velocities": []}, "velocities has 0 numbers for 1 tracks"),
        ({"radii": [-1.0]}, "radii holds a negative number"),
        ({"frame": "optical"}, "frame 'optical' is tilted"),
        ({"ids": [3, 3]}, "two tracks have the same id"),
        ({"ids": range(129)}, "there are 129 tracks"),
        ({"paths": np.full((1, FUTURE_STEPS, 2), 1e4)}, "a path is faster than"),
    ],
)
def test_a_users_tracker_that_fails_stops_the_robot(spoil, cause):
    safety, told = make_filter(**TRACKER), tracks(0.0, [(9.0, 9.0)], [(0.0, 0.0)])
    safety.senses.frames.update([Transform("base_link", "optical", REST, (0.5, -0.5, 0.5, -0.5))])
    assert decide(safety, told).action == "pass"
    assert safety.step(1.5, AHEAD, AHEAD, []).cause == "people.topic: older than source_timeout"
    for name, value in spoil.items():
        setattr(told, name, value)
    decision = decide(safety, told)
    assert not decision.output.any()
    assert decision.cause.startswith(f"people.topic: {cause}")


def test_regions_widen_until_erratic_walkers_leave_them_no_more_often_than_their_risk():
    safety = make_filter(**TRACKER, **{"risk": 0.2, "people.deviation": 0.2})
    people, random = safety.senses.people, np.random.default_rng(0)
    safety.senses.on_velocity(0.0, REST)
    places, outside = np.column_stack([20.0 * np.arange(20), np.zeros(20)]), []

    def horizon(number, velocities):
        """They claim to stand, and walk. Over a second that needs a deviation of speed / 1.1."""
        for offset, seen in ((-0.5, places), (0.5, places + velocities), (1.0, places[:0])):
            now = number * FUTURE_STEPS * STEP + offset
            people.on_tracks(now, tracks(now, seen, np.zeros_like(seen)))

    for number in range(1, 151):
        velocities = random.normal(0.0, 0.7, (20, 2))
        outside += list(np.hypot(*velocities.T) > 1.1 * people.deviation)
        horizon(number, velocities)
    assert people.scored == 3000
    assert np.mean(outside[1000:]) == pytest.approx(0.1, abs=0.025)
    for number in range(151, 180):  # calm walkers bring it back, but not below the parameter
        horizon(number, 0.0)
    assert people.deviation == 0.2


@pytest.mark.parametrize("emerges_at", [2.8, 3.3])
def test_a_hidden_speed_has_the_robot_ready_at_a_blind_corner(emerges_at):
    """A side passage opens at x = 4. The walker waits until the robot has come this far."""
    corner = [[(-3.0, -0.7), (4.0, -0.7)], [(4.0, -0.7), (4.0, -6.0)], wall(1.5, math.pi / 2.0)]
    speeds = {}
    for hidden_speed in (0.0, 1.5):
        loop = busy_loop([*corner, *HALL], [], {"people.hidden_speed": hidden_speed})
        causes = set()
        while loop.plant.pose[0] < emerges_at:
            causes |= {decision.cause for decision in loop.drive(AHEAD, 0.05)}
            assert loop.plant.now < 30.0
        hiding = 4.3, -0.7 - 0.3 * 0.7 / (4.0 - emerges_at) - 0.3
        loop.plant.things.append(
            body(np.subtract(hiding, (0.0, 1.2 * loop.plant.now)), (0.0, 1.2), 0.2)
        )
        loop.drive(AHEAD, 1.6)
        speeds[hidden_speed] = max(loop.plant.contact_speeds, default=0.0)
        assert ("someone could step out of unseen space" in causes) == (hidden_speed > 0.0)
    assert speeds[1.5] <= 0.1
    assert speeds[0.0] > 1.0


def test_a_hidden_speed_costs_nothing_where_all_is_in_view():
    loop = busy_loop(HALL, [], {"people.hidden_speed": 1.5})
    loop.drive((1.0, 0.0, 0.0), 2.0)
    assert {decision.action for decision in loop.drive((1.0, 0.0, 0.0), 2.0)} == {"pass"}
    loop.plant.range_max = 2.5
    assert loop.drive((1.0, 0.0, 0.0), 2.0)[-1].output[0] < 0.8
