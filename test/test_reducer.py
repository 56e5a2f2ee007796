"""Clouds on their way through the node that reduces them."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from arms import READY, panda
from commands import json_of
from conftest import ROBOT, make_filter, robot_parameters
from graph import STEADY, ZERO, Robot, node_pid, parameter_file, running
from plant import Plant
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from test_sensing import points_of

from ocular_safety import InputError, SafetyFilter
from ocular_safety.conversions.registry import writer
from ocular_safety.evaluation.bench_cloud import MOUNT, WALLS, room_cloud
from ocular_safety.records.joints import JointState
from ocular_safety.records.sensors import Cloud, Command, Odometry, Outline, Transform
from ocular_safety.ros.host import message_class
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import REDUCER, build_all, node_names
from ocular_safety.stack.ports import SETTINGS, Ports

CLOUD = {"scan.type": "pointcloud"}
ROOM = room_cloud(np.random.default_rng(0), 30_000)


class Rig:
    def __init__(self):
        parameters = robot_parameters(**CLOUD, **{"robot.footprint_topic": "footprint"})
        self.ports, (fast, self.reducer) = Ports(parameters), build_all(parameters)
        self.loop, self.safety = Lockstep([fast, self.reducer]), fast.filter
        self.loop.publish(self.ports.tf_static, [MOUNT])

    def sense(self, points=ROOM, frame=MOUNT.child):
        """The decision on a slow command, 0.1 s later."""
        loop, ports = self.loop, self.ports
        loop.run_until(loop.now + 0.1)
        loop.publish(ports.odometry, Odometry(loop.now, MOUNT.parent, ZERO, ZERO))
        loop.publish(ports.sources["scan"], Cloud(loop.now, frame, points))
        loop.publish(ports.command_in, Command(0.0, np.array([0.01, 0.0, 0.0])))
        return self.safety.last


def test_only_a_robot_with_a_cloud_has_the_node():
    assert REDUCER not in node_names(robot_parameters())
    assert REDUCER in node_names(robot_parameters(**CLOUD))


def test_the_walls_of_a_room_are_found_where_they_stand():
    rig = Rig()
    assert rig.sense().action == "pass"
    found, (low, high) = points_of(rig.safety), np.array(WALLS)[:, :2]
    assert len(found) == 360
    assert np.abs(np.minimum(found - low, high - found).min(axis=1)).max() < 0.03


def test_the_nodes_find_what_the_library_does_in_falling_snow():
    rig, alone, random = Rig(), make_filter(**CLOUD), np.random.default_rng(0)
    alone.senses.frames.update([MOUNT])
    for _ in range(6):
        points = np.vstack([ROOM, random.uniform(-2.0, 0.5, (500, 3))])
        rig.sense(points)
        alone.senses.on_velocity(rig.loop.now, ZERO)
        alone.senses.on_scan(rig.loop.now, "scan", Cloud(rig.loop.now, MOUNT.child, points))
        np.testing.assert_array_equal(points_of(rig.safety), points_of(alone))


def test_it_follows_the_filter_s_parameters_and_footprint():
    def sees(x, y):
        rig.sense(np.vstack([ROOM, shelf, bumper]))
        return np.hypot(*(points_of(rig.safety) - (x, y)).T).min() < 0.05

    rig = Rig()
    shelf, bumper = np.tile((0.0, 1.0, 0.4), (9, 1)), np.tile((-0.2, 0.0, -0.2), (9, 1))
    assert not sees(0.0, 1.0)
    assert not sees(-0.2, 0.0)
    higher = {"scan.max_height": 1.0, "robot.footprint_topic": "footprint"}
    rig.safety.reconfigure(robot_parameters(**CLOUD, **higher))
    assert sees(0.0, 1.0)
    corners = 0.1 * np.array([(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)])
    rig.loop.publish(rig.ports.footprint, Outline(0.0, MOUNT.parent, corners))
    assert sees(-0.2, 0.0)


def test_an_unusable_cloud_and_a_dead_node_each_stop_the_robot():
    rig = Rig()
    assert rig.sense(frame="elsewhere").cause.startswith("scan: TF does not connect")
    assert rig.sense().action == "pass"
    rig.loop.remove(rig.reducer)
    assert [rig.sense() for _ in range(4)][-1].cause == "scan: older than source_timeout"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not the filter's"),
        ("[1]", "not the filter's"),
        ('{"footprint": [[0, 0]]}', "not the filter's"),
        ('{"footprint": null, "scan.max_height": NaN}', "max_height"),
        ('{"footprint": null, "robot.kind": "colorsys:x"}', "other sources"),
        ('{"footprint": null, "scan.converter": "colorsys:x"}', "other sources"),
    ],
)
def test_settings_can_hold_nothing_but_sound_numbers(text, cause):
    with pytest.raises(InputError, match=cause):
        Rig().loop.publish(SETTINGS, text)


def test_an_arm_s_nodes_find_what_the_library_does():
    parameters = panda(bundle="")
    (fast, reducer), alone = build_all(parameters), SafetyFilter(parameters)
    loop, ports = Lockstep([fast, reducer]), ArmPorts(parameters)
    mount = Transform(parameters.base_frame_id, "camera", (1.5, 0.0, 1.0), (0.0, 0.0, 0.0, 1.0))
    loop.publish(ports.tf_static, [mount])
    alone.senses.frames.update([mount])
    around = np.random.default_rng(0).uniform((-0.2, -0.3, 0.1), (0.6, 0.3, 0.9), (5000, 3))
    cloud = Cloud(0.0, "camera", around - mount.translation)
    loop.publish(ports.sources["left"], cloud)
    assert "without joint states" in fast.filter.senses.clouds["left"].problem
    joints = JointState(0.0, parameters.robot.joints, READY, 0.0 * READY, np.zeros(0))
    loop.publish(ports.joint_states, joints)
    loop.publish(ports.sources["left"], cloud)
    alone.senses.on_joint_state(0.0, joints)
    alone.senses.on_scan(0.0, "left", cloud)
    ours, theirs = (each.robot.sources[0] for each in (fast.filter, alone))
    assert 3000 < ours["count"] == theirs["count"] < 4700  # the arm itself is taken out
    np.testing.assert_array_equal(*(each["balls"][: ours["count"]] for each in (ours, theirs)))
    np.testing.assert_array_equal(
        *(each.robot.states["sight"]["unseen"] for each in (fast.filter, alone))
    )


def test_under_up_dense_clouds_arrive_and_the_node_s_death_is_recorded(tmp_path):
    if int(Path("/proc/sys/net/core/rmem_max").read_text()) < 4_000_000:
        pytest.skip("net.core.rmem_max is too small for a dense cloud")
    source = {"type": "pointcloud", "topic": "points"}
    file = parameter_file(tmp_path, ROBOT, scan=source, source_timeout=1.0, recording_folder="bags")
    message, points = PointCloud2(), room_cloud(np.random.default_rng(0), 300_000)
    points += (3.0, 0.0, MOUNT.translation[2])
    writer("sensor_msgs/msg/PointCloud2", message_class)(message, Cloud(0.0, "base_link", points))

    def send():
        message.header.stamp = robot.stamp()
        publisher.publish(message)

    robot = Robot(Plant([]), scans=())
    with robot, running("up", "--params", file, "--namespace", robot.namespace) as up:
        publisher = robot.node.create_publisher(PointCloud2, "points", qos_profile_sensor_data)
        robot.node.create_timer(0.1, send)
        robot.wait_until_driven()
        robot.command = STEADY
        robot.wait_for_output(STEADY)
        robot.wait(3.5)  # the recorder may be found only by a repeated announcement
        os.kill(node_pid(up, REDUCER), signal.SIGKILL)
        robot.wait_for_status(mode="fault", mode_cause="scan: older")
        robot.wait_for_output(ZERO)
        robot.wait_for_output(STEADY, 150.0)
        robot.wait_for(lambda: any(tmp_path.glob("bags/fault_*")))
    bag, plot = min(tmp_path.glob("bags/fault_*")), tmp_path / "replay.png"
    summary = json_of(
        "replay", bag, "--params", file, "--namespace", robot.namespace, "--plot", plot
    )
    assert "scan: older than source_timeout" in summary["causes"]
    assert summary["interventions"] < summary["commands"]
