"""`doctor`, over real DDS."""

import json
import math
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import rclpy
from arms import panda
from conftest import ROBOT, robot_parameters
from control_msgs.msg import JointJog
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped, WrenchStamped
from graph import COMMAND, Peer
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, LaserScan, PointCloud2
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from ocular_safety import InputError
from ocular_safety.conversions.common import write_header, write_time
from ocular_safety.msg import FilterStatus
from ocular_safety.ros.doctor.diagnosis import diagnose
from ocular_safety.ros.doctor.survey import take_survey

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

REGION = {"contact.region": [0.4, -0.1, 0.0, 0.6, 0.1, 0.2], "contact.max_force": 20.0}


class Graph(Peer):
    """Nodes by name, which publish and listen as they are told."""

    def __init__(self):
        super().__init__()
        self.nodes, self.now = {}, time.time

    def named(self, name):
        if name not in self.nodes:
            self.nodes[name] = rclpy.create_node(
                name, namespace=self.namespace, context=self.context, start_parameter_services=False
            )
        return self.nodes[name]

    def sends(self, name, kind, topic, quality=10):
        return self.named(name).create_publisher(kind, topic, quality)

    def takes(self, name, kind, topic, quality=10):
        self.named(name).create_subscription(kind, topic, lambda message: None, quality)

    def streams(self, name, kind, topic, frame="laser", period=0.05, offset=0.0):
        publisher, message = self.sends(name, kind, topic, qos_profile_sensor_data), kind()

        def send():
            write_header(message.header, self.now() + offset, frame)
            publisher.publish(message)

        self.node.create_timer(period, send)

    def add_robot(self):
        link = TransformStamped(child_frame_id="laser")
        link.header.frame_id = "base_link"
        self.sends("model", TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[link]))
        self.streams("lidar", LaserScan, "scan")
        self.streams("base", Odometry, "odom")
        self.takes("base", TwistStamped, "cmd_vel")
        self.sends("smoother", TwistStamped, "cmd_vel_smoothed")

    def during(self, work, *arguments, **options):
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work, *arguments, **options)
            self.wait_for(future.done, 90.0)
        return future.result()

    def findings(self, robot=robot_parameters, **overrides):
        """The text of each, by its kind and topic."""
        # Long enough that a busy machine is no finding.
        parameters = robot(source_timeout=2.0, **overrides)
        survey = self.during(take_survey, parameters, self.namespace, 1.5)
        found = {}
        for each in diagnose(parameters, survey):
            key = each.kind, each.topic.removeprefix(f"/{self.namespace}/")
            found[key] = f"{found.get(key, '')} {each.problem} {each.remedy}"
        return found

    def doctor(self, *options):
        command = [COMMAND, "doctor", "--params", ROBOT, "--namespace", self.namespace, *options]
        return self.during(subprocess.run, command, capture_output=True, text=True, timeout=80)


@pytest.fixture
def graph():
    with Graph() as made:
        yield made
        for node in made.nodes.values():
            node.destroy_node()


def assert_found(found, expected):
    assert found.keys() == expected.keys()
    for key, words in expected.items():
        assert words in found[key]


def test_a_healthy_graph_has_no_finding_and_the_doctor_publishes_nothing(graph):
    graph.add_robot()
    graph.sends("safety_filter", TwistStamped, "cmd_vel")
    graph.takes("safety_filter", TwistStamped, "cmd_vel_smoothed")
    graph.sends("safety_watchdog", TwistStamped, "cmd_vel")
    for topic in ("cmd_vel", "cmd_vel_smoothed"):
        graph.takes("rosbag2_recorder", TwistStamped, topic)
    published = set()

    def look():
        for topic, _ in graph.node.get_topic_names_and_types():
            infos = graph.node.get_publishers_info_by_topic(topic)
            published.update(topic for info in infos if "doctor" in info.node_name)

    graph.node.create_timer(0.3, look)
    result = graph.doctor("--json", "--seconds", "1.5")
    assert json.loads(result.stdout) == {"healthy": True, "filter_running": False, "findings": []}
    assert result.returncode == 0
    assert {topic.rpartition("/")[2] for topic in published} <= {"_unheard"}


def test_a_publisher_past_the_filter_is_named_and_fails_the_command(graph):
    graph.add_robot()
    graph.sends("docking_server", TwistStamped, "cmd_vel")
    result = graph.doctor("--seconds", "1.5")
    assert result.returncode == 1
    assert result.stdout.startswith(f"bypass: /{graph.namespace}/docking_server publishes on")
    assert result.stderr.splitlines()[-1] == "ocular-safety: found 1 problem"


def test_each_broken_input_is_named_with_its_remedy(graph):
    graph.add_robot()
    graph.sends("lidar", LaserScan, "mute")
    graph.sends("lidar", PointCloud2, "cloud")
    graph.sends("teleop", Twist, "unstamped")
    graph.sends("model", TFMessage, "tf_static")
    graph.streams("lidar", LaserScan, "loose", frame="nowhere")
    graph.streams("lidar", LaserScan, "nameless", frame="")
    graph.streams("lidar", LaserScan, "slow", period=0.4)
    graph.streams("lidar", LaserScan, "patient", period=0.4)
    graph.streams("lidar", LaserScan, "ahead", offset=30.0)
    graph.streams("lidar", Imu, "imu", offset=100.0 - time.time())
    graph.takes("base", Twist, "wheels")
    names = ["scan", "absent", "mute", "cloud", "loose", "nameless", "slow", "patient", "ahead"]
    found = graph.findings(
        observation_sources=names,
        imu_topic="imu",
        cmd_vel_in_topic="unstamped",
        cmd_vel_out_topic="wheels",
        **{f"{name}.topic": name for name in names},
        **{"slow.source_timeout": 0.3},
    )
    assert_found(
        found,
        {
            ("missing", "absent"): f"there is /{graph.namespace}/ahead",
            ("silent", "mute"): "lidar sent nothing",
            ("type", "cloud"): "publishes sensor_msgs/msg/PointCloud2",
            ("type", "unstamped"): "Set cmd_vel_in_stamped to false",
            ("type", "wheels"): "Set cmd_vel_out_stamped to false",
            ("qos", "tf_static"): "transient local",
            ("tf", "loose"): "does not link nowhere",
            ("tf", "nameless"): "names no frame",
            ("timeout", "slow"): "source_timeout is 0.3 s",
            ("clock", "ahead"): "in the future",
            ("clock", "imu"): "use_sim_time",
        },
    )


def test_a_mux_after_the_filter_and_a_base_before_it_are_bypasses(graph):
    graph.add_robot()
    graph.takes("base", TwistStamped, "cmd_vel_smoothed")
    graph.takes("twist_mux", TwistStamped, "safe")
    graph.takes("twist_mux", TwistStamped, "joystick")
    graph.takes("logger", TwistStamped, "safe", LATCHED)
    graph.sends("twist_mux", TwistStamped, "motors")
    graph.takes("driver", TwistStamped, "motors")
    graph.sends("behavior_server", TwistStamped, "motors")
    graph.sends("safety_filter", TwistStamped, "safe")
    graph.sends("safety_filter", TwistStamped, "safe")
    assert_found(
        graph.findings(cmd_vel_out_topic="safe", use_sim_time=True),
        {
            ("bypass", "joystick"): "twist_mux comes after the filter",
            ("bypass", "motors"): "behavior_server",
            ("bypass", "cmd_vel_smoothed"): "base publishes the robot's motion",
            ("bypass", "safe"): "More than one node",
            ("qos", "safe"): "Make that subscription volatile",
            ("clock", "/clock"): "does not advance",
        },
    )


def test_on_simulated_time_only_the_filters_own_fault_is_left(graph):
    start, clock = time.monotonic(), Clock()
    graph.now = lambda: 100.0 + time.monotonic() - start
    graph.add_robot()
    ticks = graph.sends("simulator", Clock, "/clock")
    statuses = graph.sends("safety_filter", FilterStatus, "safety_filter/status")

    def tick():
        write_time(clock.clock, graph.now())
        ticks.publish(clock)
        statuses.publish(FilterStatus(mode="fault", mode_cause="scan: every beam is invalid"))

    graph.node.create_timer(0.02, tick)
    found = graph.findings(use_sim_time=True)
    assert_found(found, {("fault", "safety_filter/status"): "every beam is invalid"})


def test_an_output_that_drives_no_base_is_named_except_in_shadow_mode(graph):
    graph.add_robot()
    for onlooker in ("safety_context", "safety_calibration", "safety_recorder", "rviz"):
        graph.takes(onlooker, TwistStamped, "elsewhere")
    found = graph.findings(cmd_vel_out_topic="elsewhere")
    assert_found(found, {("missing", "elsewhere"): f"there is /{graph.namespace}/cmd_vel"})
    assert graph.findings(cmd_vel_out_topic="elsewhere", shadow=True) == {}


def test_an_arm_s_graph_is_judged_by_its_own_topics(graph):
    arm = panda().model_dump()
    for name in panda().sources:
        graph.streams(name, PointCloud2, panda().sources[name].topic, "panda_link0")
    graph.streams("driver", JointState, arm["joint_states_topic"], "no frame of TF")
    graph.takes("driver", Float64MultiArray, arm["cmd_vel_out_topic"])
    graph.sends("servo", JointJog, arm["cmd_vel_in_topic"])
    assert graph.findings(panda, use_sim_time=False) == {}

    graph.takes("driver", JointJog, arm["cmd_vel_in_topic"])
    graph.streams("wrist", WrenchStamped, "force", "flange")
    changes = {"cmd_vel_out_type": "JointTrajectory", "contact.wrench_topic": "force"}
    expected = {
        ("type", arm["cmd_vel_out_topic"]): "Set cmd_vel_out_type to Float64MultiArray",
        ("bypass", arm["cmd_vel_in_topic"]): "driver",
        ("tf", "force"): "flange",
    }
    assert_found(graph.findings(panda, use_sim_time=False, **changes, **REGION), expected)


def test_a_bad_namespace_is_refused():
    with pytest.raises(InputError, match="--namespace needs"):
        take_survey(robot_parameters(), "my robot", math.inf)
