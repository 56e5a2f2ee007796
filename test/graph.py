"""A test's own ROS node, which knows the stack only through topics."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import rclpy
import yaml
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from sensor_msgs.msg import LaserScan

from ocular_safety.msg import FilterStatus

COMMAND = Path(sys.executable).with_name("ocular-safety")
STEADY, ZERO = (0.1 + 0.2, 0.0, 0.0), (0.0, 0.0, 0.0)
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_numbers = itertools.count()


def parameter_file(folder, source, **changes):
    tree = yaml.safe_load(Path(source).read_bytes())
    tree["/**"]["ros__parameters"].update({"recording_folder": "", **changes})
    file = folder / "parameters.yaml"
    file.write_text(yaml.safe_dump(tree))
    return file


@contextlib.contextmanager
def running(*arguments, seconds=200):
    """The command, in a process group that is killed whatever happens."""
    process = subprocess.Popen(
        ["timeout", "--signal=KILL", str(seconds), COMMAND, *map(str, arguments)],
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def node_pid(group, name):
    """The process of this node among those that `running` started, or None."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_ours = os.getpgid(int(folder.name)) == group.pid
            if is_ours and name.encode() in (folder / "cmdline").read_bytes().split(b"\0"):
                return int(folder.name)
    return None


class Peer:
    """A node in a namespace of its own."""

    def __init__(self):
        self.namespace, self.context = f"test_{os.getpid()}_{next(_numbers)}", rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("peer", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.statuses, self._clients = [], {}
        self.node.create_subscription(
            FilterStatus, "safety_filter/status", self.statuses.append, 50
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def call(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.wait_for(client.service_is_ready, 150.0)
        future = client.call_async(kind.Request(**fields))
        self.wait_for(future.done)
        return future.result()

    @contextlib.contextmanager
    def listening(self, kind, topic, latched=False):
        heard = []
        subscription = self.node.create_subscription(
            kind, topic, heard.append, LATCHED if latched else 100
        )
        try:
            yield heard
        finally:
            self.node.destroy_subscription(subscription)

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() >= end, seconds + 10.0)

    def wait_for(self, condition, seconds=20.0):
        end = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < end, f"timed out; the last status is {self.statuses[-1:]}"
            self.executor.spin_once(timeout_sec=0.01)


class Robot(Peer):
    """A `Plant` in real time, and a controller that repeats `command`.

    Topics in `muted` fall silent, and `ages` makes a topic's stamps older by so many seconds.
    """

    def __init__(
        self,
        plant,
        stamped_in=True,
        stamped_out=True,
        quality=qos_profile_sensor_data,
        scans=(("scan", "base_link"),),
    ):
        super().__init__()
        self.plant, self.command, self.received, self.stamps = plant, None, [], []
        self.muted, self.ages, self.clock_offset = set(), {}, 0.0
        self._stamped_in, self._scans, node = stamped_in, scans, self.node
        self._publishers = {
            "cmd_vel_smoothed": node.create_publisher(
                TwistStamped if stamped_in else Twist, "cmd_vel_smoothed", 10
            ),
            "odom": node.create_publisher(Odometry, "odom", quality),
            **{topic: node.create_publisher(LaserScan, topic, quality) for topic, _ in scans},
        }
        node.create_subscription(TwistStamped if stamped_out else Twist, "cmd_vel", self._obey, 100)
        self._time = time.monotonic()
        node.create_timer(0.02, self._send_odometry)
        node.create_timer(0.05, self._send_command)
        node.create_timer(0.1, self._send_scans)

    def now(self):
        return time.time() + self.clock_offset

    def stamp(self, age=0.0):
        return Time(seconds=max(self.now() - age, 0.0)).to_msg()

    def wait_until_driven(self):
        """Until commands make the whole way round."""
        self.command = (0.0, 0.0, 0.0)
        self.wait_for(lambda: self.received and self.statuses, 150.0)
        self.wait_for(lambda: self.statuses[-1].mode != "fault")

    def wait_for_output(self, velocity, seconds=20.0):
        """Until a new output is `velocity`."""
        count = len(self.received)
        self.wait_for(lambda: self.received[count:][-1:] == [velocity], seconds)

    def wait_for_status(self, **parts):
        """Until a new status holds each of these texts in the field of its name."""
        count = len(self.statuses)
        self.wait_for(
            lambda: any(
                all(text in getattr(status, name) for name, text in parts.items())
                for status in self.statuses[count:]
            )
        )

    def falls_silent(self):
        """Whether no output comes for longer than the watchdog would wait."""
        for _ in range(10):
            count = len(self.received)
            self.wait(0.7)
            if len(self.received) == count:
                return True
        return False

    def _catch_up(self):
        now = time.monotonic()
        self._time = max(self._time, now - 1.0)
        while self._time < now:
            self.plant.advance(self._time, 0.002)
            self._time += 0.002

    def _publish(self, topic, message):
        if hasattr(message, "header"):
            message.header.stamp = self.stamp(self.ages.get(topic, 0.0))
        if topic not in self.muted:
            self._publishers[topic].publish(message)

    def _obey(self, message):
        twist = getattr(message, "twist", message)
        self.received.append((twist.linear.x, twist.linear.y, twist.angular.z))
        self.plant.command(time.monotonic(), self.received[-1])
        if twist is not message:
            self.stamps.append(Time.from_msg(message.header.stamp).nanoseconds * 1e-9)

    def _send_command(self):
        if self.command is not None:
            message = TwistStamped()
            twist = message.twist
            twist.linear.x, twist.linear.y, twist.angular.z = self.command
            self._publish("cmd_vel_smoothed", message if self._stamped_in else twist)

    def _send_odometry(self):
        self._catch_up()
        message = Odometry(child_frame_id="base_link")
        twist = message.twist.twist
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, self.plant.velocity)
        self._publish("odom", message)
        self.plant.gap()

    def _send_scans(self):
        self._catch_up()
        scan, names = (
            self.plant.scan(0.0),
            ("angle_min", "angle_increment", "range_min", "range_max"),
        )
        message = LaserScan(
            ranges=scan.ranges.tolist(), **{name: getattr(scan, name) for name in names}
        )
        for topic, message.header.frame_id in self._scans:
            self._publish(topic, message)
