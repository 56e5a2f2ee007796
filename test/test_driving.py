"""The filter in closed loop with a simple robot. Shapely judges every gap."""

import math

import numpy as np
import pytest
from conftest import OMNI, make_loop
from plant import box, wall

BRAKES_HARD = {"braking": (6.0, 6.0, 10.0)}
PLANTS = [
    {},
    BRAKES_HARD,
    {"braking": (0.8, 0.8, 10.0), "speeding": (5.0, 5.0, 10.0)},
    {"braking": (6.0, 6.0, 2.0), "speeding": (0.5, 0.5, 1.0), "latency": 0.02},
]


def outputs(decisions):
    return np.array([decision.output for decision in decisions])


@pytest.mark.parametrize("command", [(0.5, 0.0, 0.0), (0.1 + 0.2, 0.0, -1 / 3), (0.0, 0.0, 2.0)])
def test_steady_safe_commands_pass_bit_for_bit(command):
    loop = make_loop([wall(9.0)], noise=0.02)
    loop.drive(command, 1.5)
    decisions = loop.drive(command, 2.0)
    assert len(decisions) == 40
    assert {decision.output.tobytes() for decision in decisions} == {np.array(command).tobytes()}
    assert {decision.action for decision in decisions} == {"pass"}


@pytest.mark.parametrize("noise", [0.0, 0.02])
@pytest.mark.parametrize("plant", PLANTS[:3])
def test_slows_smoothly_to_rest_near_a_wall_and_backs_away(plant, noise):
    loop = make_loop([wall(8.0)], noise=noise, **plant)
    decisions = loop.drive((2.0, 0.0, 0.0), 10.0)
    speeds = outputs(decisions)[:, 0]
    intervals = np.diff([decision.stamp for decision in decisions])
    assert speeds.max() == 2.0
    assert (-np.diff(speeds) <= 0.8 * intervals + 1e-9).all()
    braking = speeds[speeds.argmax() :]
    # Noise may win back the acceleration of one command, but not of two.
    assert (braking - np.minimum.accumulate(braking)).max() < 2 * 0.8 * 0.05
    assert loop.plant.velocity[0] == 0.0
    assert 0.03 <= loop.plant.gap() <= 0.15
    loop.drive((-0.3, 0.0, 0.0), 2.0)
    assert loop.plant.gap() > 0.5


@pytest.mark.parametrize(
    "overrides", [{}, {"max_steering": 0.0}, OMNI], ids=["steer", "keep", "omni"]
)
@pytest.mark.parametrize("degrees", [0, 15, 30, 45, 60, 75, 85])
def test_a_minute_of_pushing_through_scan_noise_makes_no_contact(degrees, overrides):
    loop = make_loop([wall(0.8, math.radians(degrees))], overrides, noise=0.02, seed=degrees)
    loop.drive((2.0, 0.0, 0.0), 60.0)
    assert 0.005 < loop.plant.least_gap < 0.15


@pytest.mark.parametrize("overrides", [{}, OMNI], ids=["differential", "omni"])
@pytest.mark.parametrize("seed", range(12))
def test_wild_commands_in_clutter_make_no_contact(seed, overrides):
    random = np.random.default_rng(seed)
    posts = [place for place in random.uniform(-4, 4, (14, 2)) if np.hypot(*place) > 1.0]
    walls = box(0, 0, 4.5) + [
        side for x, y in posts for side in box(x, y, random.uniform(0.05, 0.4))
    ]
    loop = make_loop(walls, overrides, noise=0.01, seed=seed, **PLANTS[seed % 4])
    fastest = 0.0
    for _ in range(16):
        command = random.uniform(-2.5, 2.5, 3) * [1.0, bool(overrides), random.choice([0.1, 1.0])]
        sent = outputs(loop.drive(command * (random.random() > 0.2), random.uniform(0.2, 2.5)))
        speeds = np.hypot(*sent[:, :2].T)
        # The first ticks still answer the command before.
        assert (speeds[5:] <= np.hypot(*command[:2]) + 1e-9).all()
        fastest = max(fastest, speeds.max())
    assert loop.plant.least_gap > 0.0
    assert fastest > 0.5


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("zero_after", np.arange(2.0, 4.6, 0.5))
def test_an_abrupt_zero_in_mid_turn_makes_no_contact(zero_after, plant):
    loop = make_loop([wall(3.6), wall(4.0, math.pi / 2)], **plant)
    loop.drive((1.3, 0.0, 0.3), zero_after)
    loop.drive((0.0, 0.0, 0.0), 3.0)
    assert loop.plant.least_gap > 0.0


@pytest.mark.parametrize("gap", [0.05, 0.15])
def test_slides_along_a_wall_at_full_speed(gap):
    loop = make_loop([wall(0.2 + gap, math.pi / 2)], noise=0.02)
    loop.drive((0.5, 0.0, 0.0), 1.0)
    assert outputs(loop.drive((0.5, 0.0, 0.0), 10.0))[:, 0].mean() > 0.95 * 0.5


def test_passes_a_doorway_10_cm_wider_than_itself():
    loop = make_loop([[(2.0, 0.25), (2.0, 5.0)], [(2.0, -0.25), (2.0, -5.0)]], noise=0.02)
    loop.drive((0.5, 0.0, 0.0), 8.0)
    assert loop.plant.pose[0] > 3.0
    assert loop.plant.least_gap > 0.0


def test_inside_the_margin_it_may_back_away_but_not_advance():
    loop = make_loop([wall(0.27)], noise=0.01)
    assert not outputs(loop.drive((0.2, 0.0, 0.0), 1.0)).any()
    assert outputs(loop.drive((-0.2, 0.0, 0.0), 1.0))[-1].tolist() == [-0.2, 0.0, 0.0]


def test_refuses_to_turn_on_the_spot_into_a_wall():
    loop = make_loop([wall(0.26, math.pi / 2)])
    loop.drive((0.0, 0.0, 2.0), 5.0)
    assert loop.plant.least_gap > 0.015


def test_stops_for_a_pole_of_two_centimetres():
    loop = make_loop([*box(3.0, 0.1, 0.01), wall(3.08)], {"max_steering": 0.0}, noise=0.01)
    loop.drive((1.0, 0.0, 0.0), 8.0)
    assert 0.02 < loop.plant.least_gap < 0.15


def test_steering_peels_off_a_wall_within_its_bound():
    for bound, keeps_going in ((0.1, True), (0.0, False)):
        loop = make_loop([wall(1.0, math.radians(80))], {"max_steering": bound})
        sent = outputs(loop.drive((1.0, 0.0, 0.0), 20.0))
        assert np.abs(sent[:, 2]).max() <= bound + 1e-9
        assert (sent[-1, 0] > 0.5) == keeps_going


def test_without_steering_the_commanded_path_is_kept():
    loop = make_loop([wall(2.0)], {"max_steering": 0.0})
    sent = outputs(loop.drive((1.0, 0.0, 0.2), 6.0))
    assert sent[:, 0].max() == 1.0
    assert sent[-1, 0] == 0.0
    np.testing.assert_allclose(sent[:, 2], 0.2 * sent[:, 0], atol=1e-9)


def test_cornering_is_capped_by_a_ramp():
    loop = make_loop([])
    loop.drive((2.0, 0.0, 0.0), 3.0)
    sent = outputs(loop.drive((2.0, 0.0, 1.0), 3.0))
    assert (sent[:, 0] * sent[:, 2] <= 0.4 + 1e-6).all()
    assert np.abs(np.diff(sent[:, 0])).max() <= 0.8 * 0.05 + 1e-9
    assert sent[-1, 2] / sent[-1, 0] == pytest.approx(0.5)


def test_wheels_that_read_zero_in_a_skid_do_not_free_the_robot():
    loop = make_loop([wall(5.5)])
    loop.plant.wheels_lock = True
    loop.drive((2.0, 0.0, 0.0), 2.5)
    loop.drive((0.0, 0.0, 0.0), 0.3)
    loop.drive((2.0, 0.0, 0.0), 6.0)
    assert loop.plant.least_gap > 0.03


def test_reversing_after_a_hard_stop_still_minds_the_wall_behind():
    loop = make_loop([wall(0.6, math.pi)], **BRAKES_HARD)
    loop.drive((2.0, 0.0, 0.0), 2.0)
    loop.drive((-2.0, 0.0, 0.0), 10.0)
    assert 0.03 < loop.plant.least_gap < 0.15


def test_the_envelope_ends_inside_sensor_range():
    loop = make_loop([wall(12.0)])
    loop.plant.range_max = 1.5
    decisions = loop.drive((2.0, 0.0, 0.0), 15.0)
    top = outputs(decisions)[:, 0].max()
    assert 0.9 < top * 0.1 + top**2 / 1.6 + 0.25 < 1.5
    assert "the envelope reaches unseen space" in {decision.cause for decision in decisions}
    assert 0.03 < loop.plant.least_gap < 0.15


def test_unseen_space_allows_only_a_creep():
    loop = make_loop([])
    loop.plant.field_of_view = math.pi
    assert -0.1 <= outputs(loop.drive((-1.0, 0.0, 0.0), 3.0))[:, 0].min() < -0.09
    assert outputs(loop.drive((1.0, 0.0, 0.0), 3.0))[-1, 0] == 1.0


def test_space_that_has_just_left_the_view_is_remembered_as_free():
    loop = make_loop([])
    loop.plant.field_of_view = math.pi
    loop.drive((1.0, 0.0, 0.0), 2.5)
    assert outputs(loop.drive((-0.5, 0.0, 0.0), 2.5))[:, 0].min() == -0.5


def test_an_obstacle_that_has_left_the_view_is_remembered():
    loop = make_loop(box(1.0, 0.0, 0.1))
    loop.plant.field_of_view = math.radians(200)
    loop.drive(lambda now, plant: (0.0, 0.0, 2.0 * (math.pi - plant.pose[2])), 15.0)
    assert loop.plant.pose[2] == pytest.approx(math.pi, abs=0.05)
    loop.drive((-0.5, 0.0, 0.0), 15.0)
    assert 0.02 < loop.plant.least_gap < 0.15


def test_a_wall_that_has_come_inside_range_min_is_remembered():
    loop = make_loop([wall(2.0)])
    loop.plant.range_min = 0.6
    loop.drive((1.0, 0.0, 0.0), 20.0)
    assert 0.03 < loop.plant.least_gap < 0.15
