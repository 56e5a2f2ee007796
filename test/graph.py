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
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import LaserScan

from ocular_safety.msg import FilterStatus

COMMAND = Path(sys.executable).with_name("ocular-safety")
_numbers = itertools.count()


def parameter_file(folder, source, **changes):
    tree = yaml.safe_load(Path(source).read_bytes())
    tree["/**"]["ros__parameters"].update(changes)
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


class Peer:
    """A node in a namespace of its own."""

    def __init__(self):
        self.namespace, self.context = f"test_{os.getpid()}_{next(_numbers)}", rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("peer", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.statuses = []
        self.node.create_subscription(
            FilterStatus, "safety_filter/status", self.statuses.append, 50
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.node.destroy_node()
        rclpy.shutdown(context=self.context)

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.wait_for(lambda: time.monotonic() >= end, seconds + 10.0)

    def wait_for(self, condition, seconds=20.0):
        end = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < end, f"timed out; the last status is {self.statuses[-1:]}"
            self.executor.spin_once(timeout_sec=0.01)


class Robot(Peer):
    """A `Plant` in real time, and a controller that repeats `command`."""

    def __init__(self, plant, stamped_in=True, stamped_out=True, quality=qos_profile_sensor_data):
        super().__init__()
        self.plant, self.command, self.received, self.is_scanning = plant, None, [], True
        self._stamped_in, node = stamped_in, self.node
        self._commands = node.create_publisher(
            TwistStamped if stamped_in else Twist, "cmd_vel_smoothed", 10
        )
        self._scans = node.create_publisher(LaserScan, "scan", quality)
        self._odometry = node.create_publisher(Odometry, "odom", quality)
        node.create_subscription(TwistStamped if stamped_out else Twist, "cmd_vel", self._obey, 100)
        self._time = time.monotonic()
        node.create_timer(0.02, self._send_odometry)
        node.create_timer(0.05, self._send_command)
        node.create_timer(0.1, self._send_scan)

    def wait_until_driven(self):
        """Until commands make the whole way round."""
        self.command = (0.0, 0.0, 0.0)
        self.wait_for(lambda: self.received and self.statuses, 150.0)
        self.wait_for(lambda: self.statuses[-1].mode != "fault")

    def _catch_up(self):
        now = time.monotonic()
        while self._time < now:
            self.plant.advance(self._time, 0.002)
            self._time += 0.002
        return self.node.get_clock().now().to_msg()

    def _obey(self, message):
        twist = getattr(message, "twist", message)
        self.received.append((twist.linear.x, twist.linear.y, twist.angular.z))
        self.plant.command(time.monotonic(), self.received[-1])

    def _send_command(self):
        if self.command is not None:
            message = TwistStamped()
            message.header.stamp, twist = self._catch_up(), message.twist
            twist.linear.x, twist.linear.y, twist.angular.z = self.command
            self._commands.publish(message if self._stamped_in else twist)

    def _send_odometry(self):
        message = Odometry(child_frame_id="base_link")
        message.header.stamp, twist = self._catch_up(), message.twist.twist
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, self.plant.velocity)
        self._odometry.publish(message)
        self.plant.gap()

    def _send_scan(self):
        stamp, scan = self._catch_up(), self.plant.scan(0.0)
        names = "angle_min", "angle_increment", "range_min", "range_max"
        message = LaserScan(
            ranges=scan.ranges.tolist(), **{name: getattr(scan, name) for name in names}
        )
        message.header.stamp, message.header.frame_id = stamp, "base_link"
        if self.is_scanning:
            self._scans.publish(message)
