"""One stack under `up`, over real DDS, through the faults of wiring and timing in turn."""

import json
import os
import signal
import subprocess
from types import SimpleNamespace

import pytest
import rclpy
from conftest import ROBOT
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from graph import COMMAND, STEADY, ZERO, Peer, Robot, node_pid, parameter_file, running
from nav2_msgs.msg import CollisionMonitorState
from nav2_msgs.srv import Toggle
from plant import Plant
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.parameter import Parameter
from sensor_msgs.msg import Range
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from ocular_safety.logs.bags import Bag
from ocular_safety.parameters.schema import FILTER_NODE

NAME = "collision_monitor"
TURN = (0.0, 0.0, 0.5)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """The second lidar starts late, and what happens until then is kept as `before`."""
    folder = tmp_path_factory.mktemp("operation")
    file = parameter_file(
        folder,
        ROBOT,
        node_name=NAME,
        state_topic="state",
        recording_folder="recordings",
        observation_sources=["scan", "rear"],
        rear={"topic": "rear_scan"},
        polygons=["near"],
        near={"type": "circle", "radius": 0.6, "action_type": "slowdown"},
    )
    robot = Robot(Plant([]), scans=[("scan", "base_link"), ("rear_scan", "base_link")])
    robot.muted, robot.command = {"rear_scan"}, STEADY
    with robot, running("up", "--params", file, "--namespace", robot.namespace, seconds=600) as up:
        robot.wait_for(lambda: robot.received and robot.statuses, 150.0)
        robot.wait_for_status(mode="fault", mode_cause="rear")
        robot.wait(2.5)
        recordings = folder / "recordings"
        before = SimpleNamespace(outputs=set(robot.received), has_recorded=recordings.exists())
        yield SimpleNamespace(robot=robot, up=up, file=file, recordings=recordings, before=before)


@pytest.fixture
def robot(stack):
    """Healthy, and under way."""
    robot = stack.robot
    robot.muted, robot.ages, robot.command = set(), {}, STEADY
    robot.wait_for_output(STEADY, 150.0)
    return robot


def change(robot, **values):
    changes = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
    service = f"{NAME}/set_parameters_atomically"
    return robot.call(SetParametersAtomically, service, parameters=changes).result


def value_of(robot, name):
    return robot.call(GetParameters, f"{NAME}/get_parameters", names=[name]).values[0]


def wait_for_diagnosis(robot, part, *texts):
    def matches():
        return [
            status
            for message in heard
            for status in message.status
            if status.hardware_id == f"/{robot.namespace}/{NAME}"
            and status.name.endswith(part)
            and all(text in status.message for text in texts)
        ]

    with robot.listening(DiagnosticArray, "/diagnostics") as heard:
        robot.wait_for(matches)
    return matches()[0]


def test_a_lidar_that_never_started_holds_the_robot_and_is_not_recorded(stack):
    assert stack.before.outputs == {ZERO}
    assert not stack.before.has_recorded


def test_a_fault_is_recorded_as_a_bag_that_replays(stack, robot, tmp_path):
    def recorded():
        causes = stack.recordings.glob("fault_*/*.txt")
        return [file.parent for file in causes if "scan" in file.read_text()]

    def provoke():
        robot.wait(1.0)
        robot.muted = {"scan"}
        robot.wait_for_status(mode="fault", mode_cause="scan")
        robot.wait(0.5)
        robot.muted = set()

    provoke()
    robot.wait_for(lambda: any(stack.recordings.glob("fault_*")), 40.0)
    if not recorded():  # on a busy machine, some other input was late first
        provoke()
        robot.wait_for(recorded, 40.0)
    arguments = "--params", stack.file, "--namespace", robot.namespace, "--json"
    command = [COMMAND, "replay", recorded()[0], *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=200, check=False)
    assert result.returncode == 0, result.stderr
    summary = json.loads(result.stdout)
    assert any(cause.startswith("scan") for cause in summary["causes"])
    assert summary["interventions"] < summary["commands"]
    with Bag(recorded()[0]) as bag:
        statuses = bag.records([f"/{robot.namespace}/safety_filter/status"])
        assert {status.decision.mode for _, _, status in statuses} == {"fallback", "fault"}


@pytest.mark.parametrize(
    ("topics", "name"),
    [({"scan", "rear_scan"}, ""), ({"rear_scan"}, "rear"), ({"odom"}, "odometry")],
)
def test_a_dead_input_stops_the_robot_by_name_until_it_returns(robot, topics, name):
    robot.muted = topics
    robot.wait_for_status(mode="fault", mode_cause=name, action="stop")
    robot.wait_for_output(ZERO)
    assert wait_for_diagnosis(robot, "filter", "fault", name).level == DiagnosticStatus.ERROR
    robot.muted = set()
    robot.wait_for_output(STEADY)


def test_no_command_waits_for_a_transform_that_lags_the_scan(robot):
    def send():
        link = TransformStamped(child_frame_id="base_link")
        link.header.frame_id, link.header.stamp = "odom", robot.stamp(age=0.02)
        publisher.publish(TFMessage(transforms=[link]))

    publisher = robot.node.create_publisher(TFMessage, "tf", 10)
    timer = robot.node.create_timer(0.1, send)
    robot.wait_for(publisher.get_subscription_count)
    count = len(robot.received)
    robot.wait_for(lambda: robot.received[count:].count(STEADY) >= 10)
    robot.node.destroy_timer(timer)
    robot.wait_for_output(STEADY)


def test_a_scan_on_simulated_time_stops_the_robot_with_a_hint(robot):
    robot.ages = {"scan": robot.now() - 100.0}
    robot.wait_for_status(mode="fault", mode_cause="use_sim_time")
    robot.wait_for_output(ZERO)


def test_an_old_command_is_refused_and_an_unstamped_one_is_taken_as_new(robot):
    robot.ages = {"cmd_vel_smoothed": 2.0}
    robot.wait_for_status(action="stop", cause="stamp")
    robot.wait_for_output(ZERO)
    robot.ages, changed_at = {"cmd_vel_smoothed": 1e10}, robot.now()
    robot.wait_for_output(STEADY)
    robot.wait_for(lambda: changed_at <= robot.stamps[-1] <= robot.now())


def test_zeros_follow_the_last_command_and_then_all_is_quiet(robot):
    robot.command = TURN
    robot.wait_for_output(TURN)
    robot.command = None
    assert robot.falls_silent()
    assert robot.received[-1] == ZERO


def test_diagnostics_name_a_bypass_and_peers_of_the_wrong_type(robot):
    assert wait_for_diagnosis(robot, "wiring", "no conflict").level == DiagnosticStatus.OK
    docking = rclpy.create_node("docking", namespace=robot.namespace, context=robot.context)
    docking.create_publisher(TwistStamped, "cmd_vel", 1)
    # One DDS participant cannot give a topic two types.
    with Peer() as other:
        other.node.create_subscription(Twist, f"/{robot.namespace}/cmd_vel", print, 1)
        other.node.create_publisher(Range, f"/{robot.namespace}/scan", 1)
        found = wait_for_diagnosis(
            robot,
            "wiring",
            "/docking also publishes",
            f"/{other.namespace}/peer expects geometry_msgs/msg/Twist on",
            f"/{other.namespace}/peer publishes sensor_msgs/msg/Range",
        )
    docking.destroy_node()
    assert found.level == DiagnosticStatus.ERROR
    assert "watchdog" not in found.message


def test_the_state_topic_follows_a_fault_and_the_toggle_lets_commands_through(robot):
    def wait_for_state(*state):
        robot.wait_for(lambda: [(s.action_type, s.polygon_name) for s in states[-1:]] == [state])

    with robot.listening(CollisionMonitorState, "state", latched=True) as states:
        wait_for_state(CollisionMonitorState.DO_NOTHING, "")
        robot.muted = {"scan"}
        wait_for_state(CollisionMonitorState.STOP, "invalid source")
    assert robot.call(Toggle, f"{NAME}/toggle", enable=False).success
    robot.wait_for_status(mode="disabled")
    robot.wait_for_output(STEADY)
    assert not value_of(robot, "enabled").bool_value
    assert robot.call(Toggle, f"{NAME}/toggle", enable=True).success
    robot.wait_for_output(ZERO)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_steering", True),
        ("max_steering", float("nan")),
        ("max_steering", -1.0),
        ("marginn", 0.1),
        ("odom_topic", "other"),
        ("use_sim_time", True),
        ("node_name", "other"),
        ("watchdog", False),
        ("state_topic", "other"),
        ("recording_folder", ""),
    ],
)
def test_one_bad_value_refuses_the_whole_change_by_name(robot, name, value):
    result = change(robot, margin=0.2, **{name: value})
    assert not result.successful
    assert name in result.reason
    assert value_of(robot, "margin").double_value == 0.05


def test_a_change_takes_effect_and_a_whole_number_will_do(robot):
    assert change(robot, command_timeout=4).successful
    robot.ages, robot.command = {"cmd_vel_smoothed": 2.0}, TURN
    robot.wait_for_output(TURN)
    assert change(robot, command_timeout=0.3).successful
    robot.wait_for_output(ZERO)


def test_markers_show_the_footprint_the_zones_and_an_envelope_ahead(robot):
    def reach(message):
        return max(each.pose.position.x for each in message.markers)

    with robot.listening(MarkerArray, "safety_filter/markers") as heard:
        robot.wait_for(lambda: heard and reach(heard[-1]) > 0.05)
    markers = {marker.ns: marker for marker in heard[-1].markers}
    assert {(abs(p.x), abs(p.y)) for p in markers["footprint"].points} == {(0.25, 0.2)}
    assert max(p.x for p in markers["zones/near"].points) == pytest.approx(0.6, abs=0.01)
    assert markers["envelope"].header.frame_id == "base_link"


def test_the_watchdog_stops_the_robot_while_the_filter_hangs(stack, robot):
    pid = node_pid(stack.up, FILTER_NODE)
    os.kill(pid, signal.SIGSTOP)
    try:
        robot.wait_for_output(ZERO)
    finally:
        os.kill(pid, signal.SIGCONT)
    robot.wait_for(lambda: set(robot.received[-15:]) == {STEADY})


def test_a_killed_filter_is_covered_by_the_watchdog_recorded_and_started_again(stack, robot):
    pid = node_pid(stack.up, FILTER_NODE)
    os.kill(pid, signal.SIGKILL)
    robot.wait_for_output(ZERO)
    robot.wait_for_output(STEADY, 150.0)
    assert node_pid(stack.up, FILTER_NODE) not in (pid, None)
    robot.wait_for(
        lambda: any("died" in file.read_text() for file in stack.recordings.glob("fault_*/*.txt"))
    )
