"""Scans, mounts and the motion estimate, against planted values."""

import dataclasses
import math

import numpy as np
import pytest
from conftest import make_filter, robot_parameters
from plant import Plant, wall
from scipy.spatial.transform import Rotation

from ocular_safety.records.sensors import Imu, Odometry, Scan, Transform
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.motion import MotionEstimator

REST, LEVEL = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)


def link(parent, child, translation=REST, **angles):
    euler = [angles.get(name, 0.0) for name in ("roll", "pitch", "yaw")]
    return Transform(parent, child, translation, tuple(Rotation.from_euler("xyz", euler).as_quat()))


def circle(fill=math.inf, frame="base_link", **readings):
    ranges = np.full(360, fill)
    for name, reading in readings.items():
        ranges[int(name.removeprefix("at"))] = reading
    return Scan(0.0, frame, 0.0, math.radians(1.0), 0.05, 10.0, ranges)


def points_of(safety):
    return safety.senses.robot.obstacles()


def answer(scan, speed, links=()):
    safety = make_filter()
    safety.senses.frames.update(links)
    safety.senses.on_scan(0.0, "scan", scan)
    return safety.step(0.0, (speed, 0.0, 0.0), (speed, 0.0, 0.0))


@pytest.mark.parametrize(
    ("angles", "expected"),
    [({}, (0.966, 0.5)), ({"roll": math.pi}, (0.966, -0.5)), ({"yaw": math.pi}, (-0.766, -0.5))],
)
def test_a_beam_lands_where_the_mount_puts_it(angles, expected):
    safety = make_filter()
    safety.senses.frames.update([link("base_link", "laser", (0.1, 0.0, 0.3), **angles)])
    safety.senses.on_scan(0.0, "scan", circle(frame="laser", at30=1.0))
    np.testing.assert_allclose(points_of(safety), [expected], atol=1e-3)


def test_mounts_are_composed_across_branches_and_follow_changes():
    frames = Frames("base_link")
    frames.update(
        [link("root", "base_link", (1, 0, 0), yaw=math.pi / 2), link("/root", "mast", (1, 2, 0))]
    )
    assert frames.mount("laser") is None
    frames.update([link("mast", "laser", (0, 0, 1))])
    np.testing.assert_allclose(frames.mount("laser")[:3, 3], (2, 0, 1), atol=1e-12)
    frames.update([link("root", "mast", (1, 3, 0))])
    np.testing.assert_allclose(frames.mount("/laser")[:3, 3], (3, 0, 1), atol=1e-12)


def test_a_loop_in_tf_is_no_mount():
    frames = Frames("base_link")
    frames.update([link("a", "b"), link("b", "a")])
    assert frames.mount("a") is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"frame": "laser"}, "TF does not connect frame 'laser' to 'base_link'"),
        ({"ranges": np.full(360, math.nan)}, "no beam"),
        ({"ranges": np.zeros(360)}, "no beam"),
        ({"ranges": np.zeros(0)}, "0 beams"),
        ({"ranges": np.ones(100_001)}, "100,000"),
        ({"angle_increment": 0.0}, "angle_increment"),
        ({"range_max": math.nan}, "range_max"),
        ({"stamp": 1.7e9}, "use_sim_time"),
        ({"stamp": -100.0}, "use_sim_time"),
    ],
)
def test_an_unusable_scan_is_a_named_fault(changes, cause):
    decision = answer(dataclasses.replace(circle(), **changes), 0.5)
    assert (decision.mode, decision.output.any()) == ("fault", False)
    assert cause in decision.cause


def test_ranges_are_read_by_rep_117():
    assert answer(circle(), 1.0).action == "pass"
    assert answer(circle(fill=11.0), 1.0).action == "pass"
    assert answer(circle(at0=math.nan, at359=0.0), 1.0).action == "pass"
    assert answer(circle(at0=-math.inf), 0.05).action == "stop"
    assert answer(circle(at0=-math.inf), -0.05).action == "pass"


def test_a_run_of_invalid_beams_hides_what_is_behind_it():
    blinded = circle(**{f"at{beam % 360}": math.nan for beam in range(-8, 8)})
    assert answer(blinded, 1.0).cause == "the envelope reaches unseen space"
    assert answer(blinded, 0.1).action == answer(blinded, -1.0).action == "pass"


def test_a_scan_in_either_direction_sees_the_same_half():
    forwards = Scan(0.0, "base_link", -1.6, 0.01, 0.05, 10.0, np.full(321, math.inf))
    for scan in (forwards, dataclasses.replace(forwards, angle_min=1.6, angle_increment=-0.01)):
        assert (answer(scan, 1.0).action, answer(scan, -1.0).action) == ("pass", "brake")


def test_averaging_shrinks_noise_on_a_wall():
    safety = make_filter()
    safety.senses.on_scan(0.0, "scan", Plant([wall(0.35)], noise=0.02).scan(0.0))
    x, y = points_of(safety).T
    assert np.std(x[np.abs(y) < 0.3]) < 0.009


@pytest.mark.parametrize("stamps_last_beam", [False, True])
def test_a_sweep_made_while_turning_is_straightened(stamps_last_beam):
    safety, turn, duration = make_filter(), 1.0, 0.1
    for tick in range(11):
        safety.senses.on_velocity(tick * 0.01, (0.0, 0.0, turn))
    share = np.arange(360) / 360
    angles = safety.senses.motion.position_at(0.0)[2] + (math.tau + turn * duration) * share
    ranges = np.where(np.cos(angles) > 0.5, 3.0 / np.cos(angles), math.inf)
    scan = dataclasses.replace(
        circle(), ranges=ranges, time_increment=duration / 360, stamp=duration * stamps_last_beam
    )
    safety.senses.on_scan(duration, "scan", scan)
    np.testing.assert_allclose(points_of(safety)[:, 0], 3.0, atol=0.01)


def test_each_of_two_lidars_is_needed_and_heeded():
    safety = make_filter(observation_sources=["scan", "rear"], **{"rear.topic": "rear"})
    safety.senses.on_scan(0.0, "scan", circle())
    assert safety.step(0.0, (0.05, 0, 0), REST).cause == "rear: nothing received"
    safety.senses.on_scan(0.0, "rear", circle(at0=0.28))
    assert safety.step(0.1, (0.05, 0, 0), REST).cause == "obstacle in the envelope"


def skid(seconds, deceleration, imu=False, reference=False):
    """The estimated speed after the wheels have locked at 2 m/s."""
    estimator = MotionEstimator(robot_parameters(), Frames("base_link"))
    estimator.on_velocity(0.0, (2.0, 0.0, 0.0))
    for tick in range(1, round(seconds / 0.02) + 1):
        now = tick * 0.02
        speed = max(2.0 - deceleration * now, 0.0)
        if imu:
            force = (-deceleration * (speed > 0.0), 0.0, 9.81)
            estimator.on_imu(Imu(now, "base_link", REST, force, LEVEL))
        estimator.on_velocity(now, REST)
        if reference and tick % 5 == 0:
            earlier = max(2.0 - deceleration * (now - 0.06), 0.0)
            estimator.on_reference(Odometry(now - 0.06, "base_link", REST, (earlier, 0.0, 0.0)))
    return estimator.latest.velocity[0]


def test_wheels_alone_lower_the_speed_no_faster_than_braking():
    assert skid(1.0, 5.0) == pytest.approx(2.0 - 0.8)


@pytest.mark.parametrize("aid", ["imu", "reference"])
@pytest.mark.parametrize("deceleration", [0.4, 5.0])
def test_an_imu_or_a_reference_follows_the_true_skid(deceleration, aid):
    assert skid(1.0, deceleration, **{aid: True}) == pytest.approx(
        max(2.0 - deceleration, 0), abs=0.05
    )


def test_a_reference_that_reads_zero_does_not_overrule_turning_wheels():
    estimator = MotionEstimator(robot_parameters(), Frames("base_link"))
    estimator.on_velocity(0.0, (1.0, 0.0, 0.0))
    estimator.on_reference(Odometry(0.0, "base_link", REST, REST))
    assert estimator.latest.velocity[0] == 1.0


def test_points_are_carried_to_the_present():
    safety = make_filter()
    safety.step(0.0, (1, 0, 0), (1, 0, 0), [[1.3, 0.0]])
    actions = [safety.step(tick * 0.02, (1, 0, 0), (1, 0, 0)).action for tick in range(1, 10)]
    assert actions[:6] == ["pass"] * 6
    assert actions[-1] != "pass"


def forms_of(values):
    """The same numbers as callers hold them: strided, read-only, whole, swapped, or a list."""
    array = np.array(values, float)
    frozen = array.copy()
    frozen.flags.writeable = False
    strided = np.repeat(array, 2, axis=-1)[..., ::2]
    typed = [array.astype(kind) for kind in (int, np.float32, ">f8", ">f4")]
    return [strided, frozen, np.asfortranarray(array), array.tolist(), *typed]


def test_the_form_of_an_array_does_not_change_the_answer():
    safety, scan = make_filter(), circle(5.0, at0=2.0, at1=2.0, at2=2.0)
    command, points = [2.0, 0.0, 0.0], [[3.0, 0.0], [7.0, 1.0], [0.0, 4.0]]

    def answers(command, points, ranges):
        safety.reset()
        by_points = safety.step(0, command, command, points).output
        safety.reset()
        safety.senses.on_scan(0, "scan", dataclasses.replace(scan, ranges=ranges))
        return by_points.tolist(), safety.step(0, command, command).output.tolist()

    expected = answers(command, points, scan.ranges)
    assert command not in expected
    for given in zip(forms_of(command), forms_of(points), forms_of(scan.ranges), strict=True):
        assert answers(*given) == expected
