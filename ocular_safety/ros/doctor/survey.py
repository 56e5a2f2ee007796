"""Listens to a live graph for a moment, and writes down what is there."""

import contextlib
import functools
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from ocular_safety.conversions.common import read_stamp, read_time
from ocular_safety.conversions.motion import read_transforms
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.host import message_class, port_quality
from ocular_safety.ros.own_node import own_node
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.component import Port
from ocular_safety.stack.ports import (
    CLOCK,
    COMMAND_TYPES,
    JOINT_COMMAND_TYPES,
    JOINT_STATE,
    ODOMETRY,
    STATUS,
    WRENCH,
    ports_of,
)

ENOUGH_MESSAGES = 3
MOTIONS = ODOMETRY, JOINT_STATE
_NAME = "safety_doctor"
_ONLOOKERS = re.compile(
    "^safety_(context|calibration)$"
    "|rosbag2|recorder|_ros2cli|rviz|rqt|foxglove|rosbridge|plotjuggler"
)
_DISCOVERY = 7.0  # s; Fast DDS repeats a lost announcement every 3 s
_FOREVER = 10**18  # ns
_PATIENCE = 2.0  # times as long, for a sensor that has sent too little to judge


@dataclass(frozen=True)
class Endpoint:
    node: str  # with its namespace
    topic: str
    message: str
    quality: Any

    @property
    def is_onlooker(self) -> bool:
        """Such a node listens to commands, and drives nothing."""
        return bool(_ONLOOKERS.search(self.node.rpartition("/")[2]))


@dataclass(frozen=True)
class Arrival:
    time: float | None  # on the filter's clock, if that runs
    stamp: float
    frame: str


@dataclass
class Survey:
    namespace: str
    frames: Frames
    seconds: float = 0.0
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    arrivals: dict[str, list[Arrival]] = field(default_factory=lambda: defaultdict(list))
    sim_times: list[float] = field(default_factory=list)
    status: Any = None  # the filter's latest

    @property
    def shows_filter(self) -> bool:
        """One whose clock stands still sends no status, but has its publisher."""
        return self.status is not None or bool(self.publishers_on(STATUS.topic))

    def resolve(self, name: str) -> str:
        return name if name.startswith("/") else f"{self.namespace.rstrip('/')}/{name}"

    def publishers_on(self, topic: str) -> list[Endpoint]:
        return [each for each in self.publishers if each.topic == self.resolve(topic)]

    def followers_of(self, topic: str) -> list[Endpoint]:
        """The subscribers that could act on a command."""
        name = self.resolve(topic)
        return [each for each in self.subscribers if each.topic == name and not each.is_onlooker]


def input_ports(parameters: StackParameters) -> list[Port]:
    """Every topic that the parameters have the stack listen to."""
    ports = ports_of(parameters).every()
    sent = "", parameters.cmd_vel_out_topic, parameters.state_topic
    return [port for port in dict.fromkeys(ports) if port.topic not in sent]


def is_stream(port: Port) -> bool:
    """Sensors send all the time; commands and switches may rightly be quiet."""
    is_sensor = port.message.startswith("sensor_msgs/") or port.message in (ODOMETRY, WRENCH)
    return is_sensor or bool(port.read)


def motion_port(parameters: StackParameters) -> Port | None:
    """The wheels' odometry, or an arm's joint states."""
    return next((port for port in input_ports(parameters) if port.message in MOTIONS), None)


def command_types(parameters: StackParameters) -> list[str]:
    """All the messages that can command this kind of robot."""
    ports = ports_of(parameters)
    own = [ports.command_in.message, ports.command_out.message]
    families = [[*each.values()] for each in (COMMAND_TYPES, JOINT_COMMAND_TYPES)]
    return next((family for family in families if own[1] in family), own)


def take_survey(parameters: StackParameters, namespace: str, seconds: float) -> Survey:
    with _own_node(namespace) as node:
        survey = Survey(node.get_namespace(), Frames(parameters.base_frame_id))
        ports = input_ports(parameters)
        for port in (*ports, CLOCK, STATUS):
            hear = functools.partial(_hear, survey, port, parameters.use_sim_time)
            quality = port_quality(port, False)
            node.create_subscription(message_class(port.message), port.topic, hear, quality)
        _await_discovery(node)
        executor, start = SingleThreadedExecutor(context=node.context), time.monotonic()
        executor.add_node(node)
        for end in (start + seconds, start + seconds * _PATIENCE):
            while time.monotonic() < end:
                executor.spin_once(timeout_sec=0.05)
            _map_graph(node, survey)
            if _has_heard_enough(survey, ports):
                break
        survey.seconds = time.monotonic() - start
        executor.shutdown()
        return survey


def _own_node(namespace: str) -> contextlib.AbstractContextManager[Node]:
    # rclpy announces every node's parameters, and has no switch for that.
    unheard = ["--ros-args", "-r", "/parameter_events:=~/_unheard"]
    return own_node(
        _NAME, namespace, cli_args=unheard, enable_rosout=False, start_parameter_services=False
    )


def _await_discovery(node: Node) -> None:
    end = time.monotonic() + _DISCOVERY
    while len(node.get_node_names()) < 2 and time.monotonic() < end:
        time.sleep(0.05)


def _hear(survey: Survey, port: Port, use_sim_time: bool, message: Any) -> None:
    if port == CLOCK:
        survey.sim_times.append(read_time(message.clock))
    elif port == STATUS:
        survey.status = message
    elif hasattr(message, "transforms"):
        survey.frames.update(read_transforms(message))
    else:
        now = next(reversed(survey.sim_times), None) if use_sim_time else time.time()
        header = getattr(message, "header", None)
        frame = getattr(message, "child_frame_id", header.frame_id if header else "")
        arrival = Arrival(now, read_stamp(header) if header else 0.0, frame)
        survey.arrivals[port.topic].append(arrival)


def _map_graph(node: Node, survey: Survey) -> None:
    def endpoints(find: Any) -> list[Endpoint]:
        return [
            Endpoint(
                f"{info.node_namespace.rstrip('/')}/{info.node_name}",
                topic,
                info.topic_type,
                _comparable(info.qos_profile),
            )
            for topic, _ in node.get_topic_names_and_types()
            for info in find(topic)
            if not info.node_name.startswith(_NAME)
        ]

    survey.publishers = endpoints(node.get_publishers_info_by_topic)
    survey.subscribers = endpoints(node.get_subscriptions_info_by_topic)


def _comparable(quality: Any) -> Any:
    """Discovery reports "no limit" as a huge duration, which rclpy would compare as a demand."""
    for name in ("deadline", "liveliness_lease_duration"):
        if getattr(quality, name).nanoseconds > _FOREVER:
            setattr(quality, name, Duration())
    return quality


def _has_heard_enough(survey: Survey, ports: list[Port]) -> bool:
    """Discovery learns of an endpoint before it learns the name of its node."""
    is_named = all("_UNKNOWN_" not in each.node for each in survey.publishers + survey.subscribers)
    streams = filter(is_stream, ports)
    return is_named and all(len(survey.arrivals[each.topic]) >= ENOUGH_MESSAGES for each in streams)
