"""Every record survives rclpy's classes and their serialisation."""

import dataclasses
import math

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from ocular_safety.conversions.packed_commands import PACKERS
from ocular_safety.conversions.registry import reader, writer
from ocular_safety.conversions.serialised import decoder
from ocular_safety.errors import InputError
from ocular_safety.records.arm_view import ArmView
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.records.goals import Goal
from ocular_safety.records.knowledge import Calibration, CompactModel, Context, Dynamics
from ocular_safety.records.sensors import (
    CameraInfo,
    Cloud,
    Command,
    Image,
    Imu,
    Odometry,
    ReducedCloud,
    Scan,
    Transform,
)
from ocular_safety.ros.host import message_class

STAMP, VELOCITY, TURNED = 1_700_000_000.25, np.array([0.1 + 0.2, -1.0, 2.0]), (0.0, 0.6, 0.0, 0.8)


def counting(*shape, kind=float, start=0):
    return (start + np.arange(math.prod(shape))).reshape(shape).astype(kind)


CELLS, FAMILIAR = counting(3, 3, kind="u1"), np.array([False, True])
CONTEXT = Context(STAMP, "base", "id", (1.0, 2.0, 3.0), 0.1, CELLS, counting(2, 5), FAMILIAR)
MODEL = CompactModel(counting(4, 3), *(counting(2, 4, 3, start=start) for start in range(4)))
TREE = map(np.array, ([0, -1, -1], [0.5, 0, 0], [1, 0, 1], [2, -1, -1], [1.5, math.inf], [99, 3]))
DECISION = Decision(
    STAMP, VELOCITY, VELOCITY / 2, "brake", "a wall", "fallback", "no bundle", VELOCITY / 4, "near"
)
RANGES = np.array([1.5, math.inf, -math.inf, math.nan], "f4")
DEPTHS = np.where(counting(6, 3, 3) % 4, math.inf, counting(6, 3, 3))
REDUCED = counting(2), counting(360), -counting(360), counting(3, 4), counting(5, 3)
VIEW = counting(1, 3, 4), counting(7), counting(2, 4), DEPTHS
RECORDS = [
    ("sensor_msgs/msg/PointCloud2", Cloud(STAMP, "lidar", counting(5, 3))),
    ("ocular_safety/msg/ReducedCloud", ReducedCloud(STAMP, "base", *REDUCED)),
    (
        "ocular_safety/msg/ReducedCloud",
        ReducedCloud(STAMP, "base", *(each[:0] for each in REDUCED), "no TF"),
    ),
    ("ocular_safety/msg/ArmView", ArmView(STAMP, "base", *VIEW)),
    ("ocular_safety/msg/ArmView", ArmView.unusable(STAMP, "base", "no TF")),
    ("geometry_msgs/msg/Twist", Command(0.0, VELOCITY)),
    ("geometry_msgs/msg/TwistStamped", Command(STAMP, VELOCITY, "base")),
    ("geometry_msgs/msg/PoseStamped", Goal(STAMP, "map", (1.0, 2.0, 3.0))),
    ("nav_msgs/msg/Odometry", Odometry(STAMP, "base", (1.0, 2.0, -math.pi / 2), (3.0, 4.0, 5.0))),
    ("sensor_msgs/msg/Imu", Imu(STAMP, "imu", (1.0, 2.0, 3.0), (4.0, 5.0, 6.0), TURNED)),
    ("sensor_msgs/msg/Imu", Imu(STAMP, "imu", (1.0, 2.0, 3.0), (4.0, 5.0, 6.0), None)),
    ("sensor_msgs/msg/LaserScan", Scan(STAMP, "lidar", -1.0, 0.5, 0.25, 8.0, RANGES, 0.125)),
    *(
        ("sensor_msgs/msg/Image", Image(STAMP, "optical", counting(2, 5, kind=kind)))
        for kind in ("u1", "u2", ">u2", "i4", "f4")
    ),
    ("sensor_msgs/msg/Image", Image(STAMP, "optical", counting(2, 5, 3, kind="u1"))),
    ("sensor_msgs/msg/CameraInfo", CameraInfo(STAMP, "optical", 64, 48, 50.0, 51.0, 31.5, 23.5)),
    ("tf2_msgs/msg/TFMessage", [Transform("a", child, (1.0, 2.0, 3.0), TURNED) for child in "bc"]),
    ("rosgraph_msgs/msg/Clock", STAMP),
    ("std_msgs/msg/UInt32", 7),
    ("ocular_safety/msg/Context", CONTEXT),
    ("ocular_safety/msg/Context", dataclasses.replace(CONTEXT, cells=CELLS[:0, :0])),
    ("ocular_safety/msg/Dynamics", Dynamics(CONTEXT, "other", MODEL)),
    ("ocular_safety/msg/Calibration", Calibration(STAMP, "id", 0.01, *TREE, counting(2, 3))),
    ("ocular_safety/msg/FilterStatus", FilterStatus(DECISION, "base", counting(5, 3))),
]


def assert_same(found, expected):
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)
    elif expected is STAMP:
        assert found == pytest.approx(expected, abs=1e-6)
    else:
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_equal(found, expected)


@pytest.mark.parametrize(("kind", "record"), RECORDS, ids=[kind for kind, _ in RECORDS])
def test_a_round_trip_changes_nothing(kind, record):
    message = message_class(kind)()
    writer(kind, message_class)(message, record)
    received = deserialize_message(serialize_message(message), type(message))
    assert_same(reader(kind)(received), record)
    twin = decoder(kind, message_class)(serialize_message(message))
    assert_same(reader(kind)(twin), record)


@pytest.mark.parametrize("kind", PACKERS)
@pytest.mark.parametrize("frame", ["", "b", "bas", "base", "base_link", "rumpf_ü", "a" * 11])
def test_a_packed_command_is_what_rclpy_would_have_sent(kind, frame):
    names = ("j", frame, "elbow") if frame else ()
    command, message = Command(STAMP, VELOCITY, frame, names), message_class(kind)()
    writer(kind, message_class)(message, command)
    assert deserialize_message(PACKERS[kind](command), type(message)) == message


def test_bytes_that_are_cut_short_are_refused():
    kind = "sensor_msgs/msg/Imu"
    with pytest.raises(InputError):
        decoder(kind, message_class)(serialize_message(message_class(kind)())[:50])


@pytest.mark.parametrize("change", [{"cells": [24]}, {"depths": []}, {"balls": [math.nan] * 4}])
def test_an_arm_s_view_that_would_index_past_its_arrays_is_refused(change):
    kind = "ocular_safety/msg/ArmView"
    fields = {"mount": [0.0] * 12, "side": 2, "cells": [23], "depths": [1.0]}
    assert reader(kind)(message_class(kind)(**fields)).depths[5, 1, 1] == 1.0
    with pytest.raises(InputError):
        reader(kind)(message_class(kind)(**fields | change))


@pytest.mark.parametrize("name", ["Context", "Dynamics", "Calibration", "FilterStatus"])
def test_an_empty_message_is_refused(name):
    kind = f"ocular_safety/msg/{name}"
    with pytest.raises(InputError, match="do not fit"):
        reader(kind)(message_class(kind)())
