"""Kinds of robot, their shapes, deadbands and slopes."""

import dataclasses
import math

import numpy as np
import pytest
import shapely
from conftest import make_filter, make_loop
from plant import body_at, box, wall
from scipy.spatial.transform import Rotation
from test_driving import outputs
from test_envelope import FORK
from test_sensing import link

from ocular_safety import InputError
from ocular_safety.records.sensors import Imu, Outline
from ocular_safety.robots.planar.poses import place

AHEAD, REST = (1.0, 0.0, 0.0), (0.0, 0.0, 0.0)
CAR = {"robot.kind": "ackermann", "robot.min_turning_radius": 1.0}
ROUND = {"robot.footprint": "", "robot_radius": 0.22}


def test_a_car_never_gets_a_turn_that_it_cannot_steer():
    loop = make_loop([], CAR)
    assert not outputs(loop.drive((0.0, 0.0, 1.0), 0.5)).any()
    sent = outputs(loop.drive((0.4, 0.0, 1.0), 2.0) + loop.drive((-0.4, 0.0, 0.1), 3.0))
    assert (np.abs(sent[:, 2]) <= np.abs(sent[:, 0]) + 1e-9).all()
    np.testing.assert_allclose(sent[39], (0.4, 0.0, 0.4))
    assert sent[-1].tolist() == [-0.4, 0.0, 0.1]


@pytest.mark.parametrize("centres", [True, False], ids=["steering centres", "steering stays"])
@pytest.mark.parametrize("seed", range(8))
def test_a_car_with_slow_steering_makes_no_contact(seed, centres):
    loop, random = (
        make_loop(box(0, 0, 2.5), CAR, noise=0.01, seed=seed),
        np.random.default_rng(seed),
    )
    plant, advance, steering = loop.plant, loop.plant.advance, [0.0]

    def as_a_car(now):
        speed, _, turn = plant.target
        wanted = turn / speed if speed else steering[0] * (not centres)
        steering[0] += np.clip(wanted - steering[0], -0.04, 0.04)
        plant.velocity[2], yaw = 0.0, plant.pose[2]
        advance(now)
        plant.velocity[2] = plant.velocity[0] * steering[0]
        plant.pose[2] = yaw + plant.velocity[2] * 0.01

    plant.advance = as_a_car
    for _ in range(10):
        loop.drive(random.uniform(-2, 2, 3) * (1, 0, 0.5) * (random.random() > 0.2), 2.5)
    assert 0.0 < plant.least_gap < 1.0


def test_a_round_robot_turns_freely_while_almost_touching():
    loop = make_loop([wall(0.235)], ROUND)
    assert outputs(loop.drive((0.0, 0.0, 1.0), 2.0))[-1].tolist() == [0.0, 0.0, 1.0]


def test_a_round_robot_stops_at_its_margin():
    loop = make_loop([wall(2.0, 0.4)], ROUND)
    loop.drive(AHEAD, 6.0)
    assert 0.03 < shapely.Point(loop.plant.pose[:2]).distance(loop.plant.outline) - 0.22 < 0.08


def test_a_fork_takes_a_post_between_its_prongs():
    loop = make_loop(box(1.5, 0.0, 0.05), {"robot.footprint": FORK, "max_steering": 0.0})
    loop.drive((0.5, 0.0, 0.0), 6.0)
    assert loop.plant.pose[0] + 0.4 > 1.7
    assert body_at(loop.plant.pose, FORK).distance(loop.plant.outline) > 0.03


def test_a_published_footprint_is_taken_back_into_the_base_frame():
    safety, pose = make_filter(), (5.0, 2.0, 1.0)
    placed = dataclasses.replace(link("odom", "base_link", (5.0, 2.0, 0.0), yaw=1.0), stamp=1.0)
    safety.senses.frames.update_moving([placed])
    assert safety.step(1.0, (0.05, 0, 0), REST, [[0.63, 0.0]]).action == "pass"
    longer = np.array([(0.6, 0.2), (-0.3, 0.2), (-0.3, -0.2), (0.6, -0.2)])
    safety.senses.on_footprint(1.0, Outline(1.0, "odom", place(pose, longer)))
    assert safety.step(1.1, (0.05, 0, 0), REST).action == "stop"
    for broken in (Outline(1.0, "map", longer), Outline(1.0, "base_link", longer[:2])):
        with pytest.raises(InputError):
            safety.senses.on_footprint(1.1, broken)
    np.testing.assert_allclose(safety.senses.footprint, longer, atol=1e-9)


@pytest.mark.parametrize("declared", [0.0, 0.25])
def test_a_deadband_does_not_hold_the_robot_at_rest(declared):
    loop = make_loop([], {"robot.deadband": [declared, 0.0, 0.0]})
    obey = loop.plant.command
    loop.plant.command = lambda now, velocity: obey(now, velocity * (abs(velocity[0]) >= 0.25))
    sent = outputs(loop.drive((0.5, 0.0, 0.0), 1.5))
    assert sent[0, 0] >= declared
    assert loop.plant.velocity[0] == 0.5


def reach(safety, pitch=None, speed=1.0):
    safety.senses.on_velocity(0.0, (speed, 0.0, 0.0))
    if pitch is not None:
        tilt = Rotation.from_euler("y", pitch)
        force = tuple(tilt.inv().apply((0.0, 0.0, 9.80665)))
        safety.senses.motion.on_imu(Imu(0.0, "base_link", REST, force, tuple(tilt.as_quat())))
    safety.step(0.0, (speed, 0.0, 0.0), (speed, 0.0, 0.0), [])
    return np.abs(safety.envelope()[:, 0]).max() - 0.13 - 0.03


@pytest.mark.parametrize(
    ("declared", "pitch", "speed", "grade"),
    [
        (0.0, None, 1, 0.0),
        (0.1, None, 1, 0.1),
        (0.0, 0.1, 1, 0.1),
        (0.1, 0.0, 1, 0.0),
        (0, -0.1, 1, 0),
        (0, -0.1, -1, 0.1),
    ],
)
def test_a_slope_takes_its_share_of_gravity_off_braking(declared, pitch, speed, grade):
    safety = make_filter(**{"robot.braking": [2.0, 0.0, 2.0], "robot.max_slope": declared})
    expected = 1.0 / (2 * 0.9 * (2.0 - 9.80665 * math.sin(grade)))
    assert reach(safety, pitch, speed) == pytest.approx(expected, rel=1e-6)
