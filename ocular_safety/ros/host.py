"""Carries one component's messages over ROS."""

import pkgutil
from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ocular_safety.conversions.packed_commands import PACKERS
from ocular_safety.conversions.registry import reader, writer
from ocular_safety.conversions.serialised import decoder
from ocular_safety.errors import InputError
from ocular_safety.stack.component import Component, Handler, Port
from ocular_safety.stack.ports import COMMAND_TYPES, JOINT_COMMAND_TYPES

try:
    from rclpy.experimental import EventsExecutor as Executor  # half the CPU; not in Humble
except ImportError:
    from rclpy.executors import SingleThreadedExecutor as Executor

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

_DEPTH = {"newest": 1, "each": 10, "latched": 100}
_POLL = 0.1  # s
_LAST_WORDS = 1  # s


def message_class(message_type: str) -> type:
    module, _, name = message_type.rpartition("/")
    found: type = pkgutil.resolve_name(f"{module.replace('/', '.')}:{name}")
    return found


def optional_class(message_type: str) -> type | None:
    """For the types of packages that a robot need not have."""
    try:
        return message_class(message_type)
    except (ImportError, AttributeError):
        return None


def port_quality(port: Port, is_publisher: bool) -> QoSProfile:
    """A reliable publisher and a best-effort subscriber each suit any peer."""
    is_latched = port.delivery == "latched"
    is_reliable = is_publisher or is_latched
    return QoSProfile(
        depth=1 if is_latched and is_publisher else _DEPTH[port.delivery],
        reliability=ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if is_latched else DurabilityPolicy.VOLATILE,
    )


def every(node: Node, period: float, callback: Callable[[], None]) -> None:
    """On the steady clock, so that a jump of ROS time can neither stall nor flood it."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Host:
    def __init__(
        self, node: Node, component: Component, now: Callable[[], float] | None = None
    ) -> None:
        """`now` replaces the node's own clock."""
        clock = node.get_clock()
        self._node, self._component = node, component
        self.now = now or (lambda: float(clock.now().nanoseconds * 1e-9))
        self._command_publishers: list[Any] = []
        self._senders = {port: self._sender(port) for port in component.outputs}
        component.send = lambda port, record: self._senders[port](record)
        component.report = node.get_logger().warning
        for port, handler in component.inputs:
            # Of two subscriptions to one topic, a publisher need suit only one.
            warns = sum(other.topic == port.topic for other, _ in component.inputs) == 1
            node.create_subscription(
                message_class(port.message),
                port.topic,
                self._receiver(port, handler),
                port_quality(port, False),
                raw=not port.read,
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=warns),
            )
        if component.period:
            every(node, component.period, lambda: component.tick(self.now()))
        self._executor = Executor(context=node.context)
        self._executor.add_node(node)

    def spin_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            self._executor.spin_once(timeout_sec=_POLL)

    def close(self) -> None:
        self._component.close(self.now())
        # A last zero must have arrived before its publisher goes.
        for publisher in self._command_publishers:
            publisher.wait_for_all_acked(Duration(seconds=_LAST_WORDS))

    def _sender(self, port: Port) -> Callable[[Any], None]:
        kind, write = message_class(port.message), writer(port.message, message_class)
        publisher = self._node.create_publisher(kind, port.topic, port_quality(port, True))
        if port.message in (*COMMAND_TYPES.values(), *JOINT_COMMAND_TYPES.values()):
            self._command_publishers.append(publisher)
        if pack := PACKERS.get(port.message):
            return lambda command: publisher.publish(pack(command))
        message = kind()  # publishing serialises it, so one serves every time

        def send(record: Any) -> None:
            write(message, record)
            publisher.publish(message)

        return send

    def _receiver(self, port: Port, handler: Handler) -> Callable[[Any], None]:
        # A user's converter is promised rclpy's own message.
        decode = (lambda message: message) if port.read else decoder(port.message, message_class)
        read, now = port.read or reader(port.message), self.now

        def receive(message: Any) -> None:
            try:
                handler(now(), read(decode(message)))
            except InputError as error:
                self._component.note(f"{port.topic}: {error}")

        return receive
