"""An arm's nodes as processes, in front of a controller that holds a velocity for ever."""

import contextlib
import os
import signal

import numpy as np
import pytest
from arms import READY, REST, message_of, panda
from control_msgs.msg import JointJog
from graph import Peer, node_pid, parameter_file, running
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from visualization_msgs.msg import MarkerArray

from ocular_safety.records.joints import JointState
from ocular_safety.records.sensors import Cloud
from ocular_safety.resources import resource
from ocular_safety.ros.host import message_class
from ocular_safety.stack.arm.ports import ArmPorts

PORTS, JOINTS = ArmPorts(panda()), panda().robot.joints
MOVING, ZERO = [[0.5, *[0.0] * 6]], [[0.0] * 7]


class Jogger(Peer):
    def __init__(self):
        super().__init__()
        self.heard, self.is_jogging, output = [], True, PORTS.command_out
        self._publishers = {
            port: self.node.create_publisher(message_class(port.message), port.topic, 10)
            for port in (PORTS.joint_states, PORTS.command_in, *PORTS.sources.values())
        }
        self.node.create_subscription(message_class(output.message), output.topic, self._hear, 100)
        self.node.create_timer(0.05, self._tick)

    def wait_until_last(self, outputs, seconds=20.0):
        self.heard.clear()
        self.wait_for(lambda: self.heard[-len(outputs) :] == outputs, seconds)

    def _hear(self, message):
        self.heard.append(list(message.data))

    def _tick(self):
        now = self.node.get_clock().now().nanoseconds * 1e-9
        records = dict.fromkeys(PORTS.sources.values(), Cloud(now, "panda_link0", np.ones((1, 3))))
        records[PORTS.joint_states] = JointState(now, JOINTS[::-1], READY[::-1], REST, np.zeros(0))
        for port, record in records.items():
            self._publishers[port].publish(message_of(port, record))
        if self.is_jogging:
            jog = JointJog(joint_names=JOINTS[:1], velocities=[0.5])
            self._publishers[PORTS.command_in].publish(jog)


@contextlib.contextmanager
def jogged(folder, **changes):
    changes |= {"use_sim_time": False, "bundle": "", "source_timeout": 2.0}
    changes |= {f"{name}.invalid_is_free": True for name in PORTS.sources}
    file = parameter_file(folder, resource("config/panda.yaml"), **changes)
    with Jogger() as peer, running("up", "--params", file, "--namespace", peer.namespace) as stack:
        peer.wait_until_last(MOVING, 180.0)
        yield peer, node_pid(stack, "safety_filter")


def test_zeros_follow_a_single_command_and_the_filter_s_death(tmp_path):
    with jogged(tmp_path) as (peer, filter_id):
        peer.is_jogging = False
        peer.wait_until_last(ZERO)
        peer.is_jogging = True
        peer.wait_until_last(MOVING)
        peer.wait_for(lambda: peer.node.count_publishers(PORTS.command_out.topic) == 2)
        with peer.listening(MarkerArray, "safety_filter/markers") as drawn:
            peer.wait_for(lambda: drawn)
        assert sum(marker.ns == "body" for marker in drawn[-1].markers) == 64
        peer.wait(3.5)  # the watchdog may find the filter only by a repeated announcement
        os.kill(filter_id, signal.SIGKILL)
        peer.wait_until_last(ZERO * 3)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_with_no_watchdog_zero_is_the_last_word_of_a_deactivated_or_ended_filter(tmp_path, ending):
    # With this timeout, no late command can be the cause of a zero.
    with jogged(tmp_path, watchdog=False, command_timeout=5.0) as (peer, filter_id):
        for change, last in (
            (Transition.TRANSITION_DEACTIVATE, ZERO),
            (Transition.TRANSITION_ACTIVATE, MOVING),
        ):
            transition = Transition(id=change)
            assert peer.call(
                ChangeState, "safety_filter/change_state", transition=transition
            ).success
            peer.wait_for(lambda last=last: peer.heard[-1:] == last)
        os.kill(filter_id, ending)
        peer.wait_until_last(ZERO)
        peer.wait(0.3)
        assert peer.heard[-1:] == ZERO
