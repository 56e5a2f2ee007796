"""Clouds, ranges, moving mounts, timeouts, and sensors that misbehave."""

import dataclasses
import math

import numpy as np
import pytest
from conftest import make_filter, make_loop
from plant import Plant, box, wall
from sensor_msgs.msg import PointCloud2, PointField
from test_sensing import circle, link, points_of

from ocular_safety.conversions.obstacles import read_cloud
from ocular_safety.records.sensors import Cloud, Odometry, Range

AHEAD, REST, CLOUD = (1.0, 0.0, 0.0), (0.0, 0.0, 0.0), {"scan.type": "pointcloud"}
HEIGHT, RINGS = 0.6, np.radians(np.arange(-60, 5, 2.0))


def lidar_cloud(ground=lambda x: 0.0 * x, posts=(), rings=RINGS):
    """A spinning lidar HEIGHT above the origin. Posts are (x, y, radius, bottom, top)."""
    yaw, pitch = (grid.ravel() for grid in np.meshgrid(np.radians(np.arange(0, 360, 0.4)), rings))
    steps = np.arange(0.02, 9.0, 0.02)
    x, z = np.outer(np.cos(yaw), steps), HEIGHT + np.outer(np.tan(pitch), steps)
    is_below = z <= ground(x)
    reach = np.where(is_below.any(axis=1), steps[is_below.argmax(axis=1)], np.inf)
    is_ground = np.ones(len(reach), bool)
    for post_x, post_y, radius, bottom, top in posts:
        along = post_x * np.cos(yaw) + post_y * np.sin(yaw)
        height = HEIGHT + np.tan(pitch) * (along - radius)
        hits = np.abs(post_x * np.sin(yaw) - post_y * np.cos(yaw)) <= radius
        hits &= (along > 0) & (along < reach) & (bottom <= height) & (height <= top)
        reach[hits], is_ground[hits] = along[hits] - radius, False
    with np.errstate(invalid="ignore"):
        x, y = reach * np.cos(yaw), reach * np.sin(yaw)
        return np.column_stack(
            [x, y, np.where(is_ground, ground(x) - HEIGHT, reach * np.tan(pitch))]
        )


def with_cloud(*clouds, **overrides):
    safety = make_filter(**CLOUD, **overrides)
    safety.senses.frames.update([link("base_link", "lidar", (0.0, 0.0, HEIGHT))])
    for index, points in enumerate(clouds):
        safety.senses.on_velocity(index * 0.1, REST)
        safety.senses.on_scan(index * 0.1, "scan", Cloud(index * 0.1, "lidar", points))
    return safety


FLAT = lidar_cloud()


def test_only_points_in_the_height_band_are_obstacles():
    posts = (1.0, 0.0, 0.1, 0.0, 0.3), (0.0, 1.0, 0.1, 0.0, 0.04), (-1.0, 0.0, 0.1, 0.55, 0.7)
    found = points_of(with_cloud(lidar_cloud(posts=posts)))
    assert len(found) > 5
    np.testing.assert_allclose(np.hypot(*found.T), 0.9, atol=0.02)
    assert (found[:, 0] > 0.8).all()


def test_the_robots_own_body_is_masked():
    body = np.random.default_rng(0).uniform((-0.25, -0.2, -0.4), (0.25, 0.2, -0.3), (500, 3))
    assert with_cloud(np.vstack([FLAT, body])).step(0.0, AHEAD, AHEAD).action == "pass"


@pytest.mark.parametrize("degrees", [5, 15])
def test_rising_ground_is_no_obstacle_but_a_thin_pole_on_it_is(degrees):
    def ramp(x):
        return np.maximum(x - 0.6, 0.0) * math.tan(math.radians(degrees))

    assert with_cloud(lidar_cloud(ramp)).step(0.0, AHEAD, AHEAD).action == "pass"
    safety = with_cloud(*[lidar_cloud(ramp, [(1.0, 0.0, 0.01, 0.0, 1.0)])] * 3)
    assert safety.step(0.2, AHEAD, AHEAD).cause == "obstacle in the envelope"


def test_a_sparse_lidar_knows_a_declared_slope_from_a_wall():
    rings, slope = (
        np.radians(np.arange(-15, 16, 2.0)),
        {"robot.max_slope": 0.2, "robot.braking": [4, 0, 2]},
    )
    ramp = lidar_cloud(lambda x: np.maximum(x - 0.6, 0.0) * 0.18, rings=rings)
    ahead = points_of(with_cloud(ramp, **slope))
    assert not (np.hypot(*ahead.T) < 3.0).any()
    assert (
        len(points_of(with_cloud(lidar_cloud(posts=[(2.0, 0, 0.3, 0, 1)], rings=rings), **slope)))
        > 10
    )


def test_a_kerb_is_an_obstacle():
    kerb = lidar_cloud(lambda x: np.where(x > 0.9, 0.12, 0.0), [(0.95, 0.0, 0.05, 0.0, 0.12)])
    assert with_cloud(kerb).step(0.0, AHEAD, AHEAD).cause == "obstacle in the envelope"


def test_snow_in_a_cloud_is_ignored_but_a_wire_of_one_return_is_not():
    random, wire = np.random.default_rng(0), [[0.0, 2.0, -0.3]]
    safety, flakes, wires = with_cloud(), 0, 0
    for tick in range(40):
        snow = random.uniform((-3, -3, -0.6), (3, 3, 1.0), (300, 3))
        safety.senses.on_velocity(tick * 0.1, REST)
        safety.senses.on_scan(
            tick * 0.1, "scan", Cloud(tick * 0.1, "lidar", np.vstack([FLAT, snow, wire]))
        )
        is_wire = np.hypot(*(points_of(safety) - (0.0, 2.0)).T) < 0.03
        flakes, wires = flakes + (~is_wire).sum() * (tick >= 3), wires + is_wire.any()
    assert flakes < 0.005 * 37 * 85
    assert wires >= 38


def test_a_low_obstacle_that_has_sunk_below_the_lowest_ring_is_remembered():
    rings, safety = np.radians(np.arange(-20, 5, 1.0)), with_cloud()
    for tick in range(16):
        points = lidar_cloud(posts=[(2.0 - 0.1 * tick, 0.0, 0.1, 0.0, 0.2)], rings=rings)
        safety.senses.on_velocity(tick * 0.1, AHEAD)
        safety.senses.on_scan(tick * 0.1, "scan", Cloud(tick * 0.1, "lidar", points))
    assert not (np.hypot(*points[:, :2].T) < 1.0).any()
    assert safety.step(1.5, AHEAD).cause == "obstacle in the envelope"


def cloud_message(rows, names="xyz", kind="<f4", padding=0):
    size = np.dtype(kind).itemsize
    datatype = PointField.FLOAT32 if size == 4 else PointField.FLOAT64
    values = np.array(rows, kind)
    return PointCloud2(
        height=len(values),
        width=values.shape[1],
        fields=[
            PointField(name=name, offset=size * at, datatype=datatype, count=1)
            for at, name in enumerate(names)
        ],
        is_bigendian=kind[0] == ">",
        point_step=size * len(names),
        row_step=values[0].nbytes + padding,
        data=b"".join(row.tobytes() + bytes(padding) for row in values),
    )


@pytest.mark.parametrize("form", [{}, {"kind": ">f4"}, {"kind": "<f8"}, {"padding": 7}])
def test_a_cloud_is_read_in_any_layout(form):
    rows = np.arange(16).reshape(2, 2, 4)
    points = read_cloud(cloud_message(rows, "izxy", **form)).points
    np.testing.assert_array_equal(points, rows.reshape(4, 4)[:, [2, 3, 1]])


@pytest.mark.parametrize(
    ("names", "changes", "cause"),
    [
        (["intensity", "y", "z"], {}, "no float field 'x'"),
        ("xyz", {"width": 9}, "does not hold 9x1"),
        ("xyz", {"point_step": 0}, "does not hold"),
        ("xyz", {"width": 2**31, "height": 2**31}, "more than 5,000,000"),
        ("xyz", {"width": 0}, "no point is valid"),
    ],
)
def test_a_malformed_cloud_is_a_fault_that_passes(names, changes, cause):
    message, safety = cloud_message([[[1, 2, 3]]], names), with_cloud()
    message.header.frame_id = "lidar"
    for name, value in changes.items():
        setattr(message, name, value)
    safety.senses.on_scan(0.0, "scan", read_cloud(message))
    assert cause in safety.step(0.0, AHEAD, AHEAD).cause
    safety.senses.on_scan(0.05, "scan", Cloud(0.05, "lidar", FLAT))
    assert safety.step(0.05, AHEAD, AHEAD).action == "pass"


@pytest.mark.parametrize(
    ("changes", "action", "cause"),
    [
        ({"distance": 3.0}, "pass", ""),
        ({"distance": math.inf}, "pass", ""),
        ({"distance": 0.3}, "stop", "obstacle"),
        ({"distance": -math.inf}, "stop", ""),
        ({"distance": 0.01}, "stop", ""),
        ({"distance": math.nan}, "stop", "sonar: no beam is valid"),
        ({"field_of_view": 1e9}, "stop", "sonar: field_of_view"),
    ],
)
def test_a_range_sensor_beside_a_lidar(changes, action, cause):
    safety = make_filter(observation_sources=["scan", "sonar"], **{"sonar.type": "range"})
    safety.senses.frames.update([link("base_link", "sonar", (0.25, 0.0, 0.1), roll=1.0)])
    safety.senses.on_scan(0.0, "scan", circle())
    echo = dataclasses.replace(Range(0.0, "sonar", 0.5, 0.05, 4.0, 0.0), **changes)
    safety.senses.on_scan(0.0, "sonar", echo)
    decision = safety.step(0.0, AHEAD, AHEAD)
    assert decision.action == action
    assert cause in decision.cause


@pytest.mark.parametrize("no_return", [math.nan, 0.0])
def test_a_driver_that_marks_no_return_as_invalid_can_say_so(no_return):
    for scan, action in (
        (circle(no_return), "pass"),
        (circle(no_return, at0=0.6, at1=0.6), "stop"),
    ):
        safety = make_filter(**{"scan.invalid_is_free": True})
        safety.senses.on_scan(0.0, "scan", scan)
        assert safety.step(0.0, AHEAD, AHEAD).action == action


def test_a_post_of_the_robots_own_can_be_masked_in_a_scan():
    for sees_body, action in ((False, "stop"), (True, "pass")):
        safety = make_filter(**{"scan.sees_body": sees_body})
        safety.senses.on_scan(0.0, "scan", circle(at20=0.15, at21=0.15))
        assert safety.step(0.0, AHEAD, AHEAD).action == action


def test_a_moving_mount_is_taken_at_the_time_of_the_scan():
    safety = make_filter()
    for stamp in (0.9, 1.0, 1.1):
        turned = link("base_link", "head", yaw=stamp - 0.9)
        safety.senses.frames.update_moving([dataclasses.replace(turned, stamp=stamp)])
    for stamp, yaw in ((0.95, 0.05), (1.12, 0.22)):
        scan = dataclasses.replace(circle(frame="head", at0=2.0, at1=2.0), stamp=stamp)
        safety.senses.on_scan(1.12, "scan", scan)
        np.testing.assert_allclose(
            points_of(safety)[0], 2 * np.array([np.cos(yaw), np.sin(yaw)]), atol=1e-3
        )
    safety.senses.on_scan(3.0, "scan", dataclasses.replace(scan, stamp=3.0))
    assert "TF for frame 'head'" in safety.step(3.0, AHEAD, AHEAD).cause


@pytest.mark.parametrize(
    ("period", "overrides", "timeout"),
    [
        (0.05, {}, 0.25),
        (0.25, {}, 0.5),
        (0.8, {}, 1.0),
        (0.25, {"max_source_timeout": 0.4}, 0.4),
        (0.05, {"scan.source_timeout": 2.0}, 2.0),
    ],
)
def test_a_timeout_follows_its_sources_rate_up_to_the_cap(period, overrides, timeout):
    safety = make_filter(source_timeout=0.0, **overrides)
    for tick in range(-10, 1):
        safety.senses.on_scan(
            tick * period, "scan", dataclasses.replace(circle(), stamp=tick * period)
        )
    modes = [safety.step(timeout + offset, AHEAD, AHEAD).mode for offset in (-0.01, 0.01)]
    assert modes == ["fallback", "fault"]


def test_older_data_lengthens_the_envelope():
    def reach(age):
        safety = make_filter(source_timeout=1.0)
        safety.senses.on_points(-age, [])
        safety.step(0.0, AHEAD, AHEAD)
        return safety.envelope()[:, 0].max()

    assert reach(0.9) - reach(0.0) == pytest.approx(0.08)


@pytest.mark.parametrize("noise", [0.0, 0.01])
def test_only_a_noisy_lidar_that_repeats_itself_is_frozen(noise):
    safety, plant = make_filter(), Plant([wall(2.0)], noise=noise)
    for tick in range(20):
        plant.pose[0] = -0.01 * tick
        scan = plant.scan(0.1 * tick) if tick < 10 else dataclasses.replace(scan, stamp=0.1 * tick)  # noqa: F821
        safety.senses.on_scan(0.1 * tick, "scan", scan)
    assert ("frozen" in safety.step(1.9, (0.05, 0, 0), REST).cause) == bool(noise)


def test_odometry_that_claims_speed_but_stays_put_is_frozen():
    safety = make_filter()
    for tick in range(50):
        safety.senses.on_odometry(
            0.02 * tick, Odometry(0.02 * tick, "", (min(tick, 20), 0, 0), AHEAD)
        )
    assert safety.step(1.0, AHEAD, points=[]).cause.startswith("odometry: frozen")


def test_snow_in_scans_costs_little_speed():
    loop, random = make_loop(box(0, 0, 11.0), noise=0.01), np.random.default_rng(0)
    clean = loop.plant.scan

    def snowy(now):
        scan = clean(now)
        scan.ranges[random.integers(0, 360, 5)] = random.uniform(0.4, 3.0, 5)
        return scan

    loop.plant.scan = snowy
    loop.drive((0.5, 0.0, 0.0), 1.5)
    assert np.mean([decision.output[0] for decision in loop.drive((0.5, 0.0, 0.0), 18.0)]) > 0.475


@pytest.mark.parametrize("offset", [0.03, 0.08, 0.12, 0.17])
def test_a_thin_pole_that_most_scans_miss_is_avoided_at_speed(offset):
    loop = make_loop(box(6.0, offset, 0.01), {"max_steering": 0.0}, noise=0.01)
    loop.drive((1.4, 0.0, 0.0), 9.0)
    assert 0.01 < loop.plant.least_gap < 0.15
