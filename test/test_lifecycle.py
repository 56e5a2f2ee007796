"""The filter under a lifecycle manager's calls and on simulated time, over real DDS."""

import contextlib
import signal
import subprocess
import time

import pytest
from bond.msg import Status
from conftest import ROBOT
from geometry_msgs.msg import TransformStamped
from graph import LATCHED, STEADY, ZERO, Robot, parameter_file
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from plant import Plant
from rcl_interfaces.srv import GetParameters
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage

from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.ros.commands import REFUSED, node_command
from ocular_safety.stack.nodes import WATCHDOG

NAME = "collision_monitor"


def command_line(name, file, namespace, *overrides):
    arguments = [part for override in overrides for part in ("-p", override)]
    return [*node_command(name, file), "--ros-args", "-r", f"__ns:=/{namespace}", *arguments]


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    """Reliable sensors, a lidar with a fixed mount, and a clock that starts at 100 s."""
    file = parameter_file(tmp_path_factory.mktemp("lifecycle"), ROBOT, node_name=NAME)
    file.write_text(f"{file.read_text()}\n{NAME}:\n  ros__parameters:\n    autostart: false\n")
    with (
        Robot(Plant([]), quality=10, scans=[("scan", "lidar")]) as robot,
        contextlib.ExitStack() as ends,
    ):
        robot.clock_offset, robot.command, node = 100.0 - time.time(), STEADY, robot.node
        clock = node.create_publisher(Clock, "/clock", 1)
        node.create_timer(0.01, lambda: clock.publish(Clock(clock=robot.stamp())))
        mount = TransformStamped(child_frame_id="lidar")
        mount.header.frame_id = "base_link"
        node.create_publisher(TFMessage, "tf_static", LATCHED).publish(
            TFMessage(transforms=[mount])
        )
        robot.processes = {}
        for name in (FILTER_NODE, WATCHDOG):
            overrides = "use_sim_time:=true", "margin:=1", "robot.braking:=[0.7, 0.0, 2.0]"
            robot.processes[name] = process = subprocess.Popen(
                command_line(name, file, robot.namespace, *overrides)
            )
            ends.callback(process.wait)
            ends.callback(process.kill)
        robot.first_state = state_of(robot)
        assert transit(robot, Transition.TRANSITION_CONFIGURE)
        robot.wait(0.3)
        robot.early_outputs = list(robot.received)
        yield robot


@pytest.fixture
def robot(managed):
    if state_of(managed) != State.PRIMARY_STATE_ACTIVE:
        assert transit(managed, Transition.TRANSITION_ACTIVATE)
    managed.ages = {}
    managed.wait_for_output(STEADY)
    return managed


def state_of(robot):
    return robot.call(GetState, f"{NAME}/get_state").current_state.id


def transit(robot, number):
    return robot.call(ChangeState, f"{NAME}/change_state", transition=Transition(id=number)).success


def test_without_autostart_it_waits_in_silence(managed):
    assert managed.first_state == State.PRIMARY_STATE_UNCONFIGURED
    assert managed.early_outputs == []


def test_overrides_on_the_command_line_are_honoured(robot):
    names = ["margin", "robot.braking"]
    margin, braking = robot.call(GetParameters, f"{NAME}/get_parameters", names=names).values
    assert (margin.double_value, braking.double_array_value[0]) == (1.0, 0.7)


def test_an_impossible_transition_is_refused_and_survived(robot):
    assert not transit(robot, Transition.TRANSITION_CONFIGURE)
    robot.wait_for_output(STEADY)


def test_deactivation_sends_zero_and_the_watchdog_keeps_quiet(robot):
    assert transit(robot, Transition.TRANSITION_DEACTIVATE)
    robot.wait_for(lambda: robot.received[-1] == ZERO)
    assert robot.falls_silent()
    assert robot.received[-1] == ZERO


def test_each_of_five_activations_has_one_bond_among_ten_others(robot):
    def others():
        for number in range(10):
            publisher.publish(Status(id=f"server_{number}", instance_id="a", active=True))

    def ours():
        return [(each.instance_id, each.active) for each in heard if each.id == NAME]

    publisher = robot.node.create_publisher(Status, "bond", 100)
    timer = robot.node.create_timer(0.1, others)
    with robot.listening(Status, "bond") as heard:
        robot.wait_for(ours)
        for _ in range(5):
            assert transit(robot, Transition.TRANSITION_DEACTIVATE)
            robot.wait_for(lambda: not ours()[-1][1])
            assert transit(robot, Transition.TRANSITION_ACTIVATE)
            robot.wait_for(lambda: ours()[-1][1] and ours().count(ours()[-1]) >= 3)
    robot.node.destroy_timer(timer)
    changes = [beat for beat, last in zip(ours(), [None, *ours()], strict=False) if beat != last]
    instances = list(dict.fromkeys(instance for instance, _ in ours()))
    assert len(instances) == 6
    assert changes == [(each, active) for each in instances for active in (True, False)][:-1]


def test_a_scan_on_wall_time_stops_the_robot_with_a_hint(robot):
    robot.ages = {"scan": robot.clock_offset}
    robot.wait_for_status(mode="fault", mode_cause="use_sim_time")
    robot.wait_for_output(ZERO)


def test_a_clock_that_starts_over_voids_the_scans_but_not_the_mount(robot):
    robot.muted, robot.clock_offset = {"scan"}, -time.time()
    robot.wait_for_status(mode="fault", mode_cause="scan: nothing received")
    robot.muted = set()
    robot.wait_for_output(STEADY)
    assert robot.stamps[-1] < 100.0


def test_the_watchdog_stamps_its_zeros_with_simulated_time(robot):
    process = robot.processes[FILTER_NODE]
    process.send_signal(signal.SIGSTOP)
    try:
        later = robot.now() + 0.2
        robot.wait_for(
            lambda: robot.received[-1] == ZERO and later < robot.stamps[-1] <= robot.now()
        )
    finally:
        process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(
    ("override", "reason"),
    [
        ("marginn:=0.1", "did you mean margin"),
        ("margin:=true", "margin needs a number"),
        ("cmd_vel_in_topic:=/refused/cmd_vel", "both resolve to /refused/cmd_vel"),
    ],
)
def test_a_bad_override_is_refused_by_name(override, reason):
    command = command_line(FILTER_NODE, ROBOT, "refused", override)
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert result.returncode == REFUSED
    assert reason in result.stderr
