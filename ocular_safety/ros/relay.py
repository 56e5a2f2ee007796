"""The least that a Python node can do with a command: the yardstick for the round trip."""

from rclpy.node import Node

from ocular_safety.ros.host import message_class, port_quality
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.ports import COMMAND_TYPES

RELAY_IN = Port("relay/in", COMMAND_TYPES[True], "newest")
RELAY_OUT = Port("relay/out", COMMAND_TYPES[True])


def relay(node: Node) -> Component:
    """Messages go straight back out. The component is empty, so none is even converted."""
    kind = message_class(RELAY_IN.message)
    publisher = node.create_publisher(kind, RELAY_OUT.topic, port_quality(RELAY_OUT, True))
    node.create_subscription(kind, RELAY_IN.topic, publisher.publish, port_quality(RELAY_IN, False))
    return Component([], [])
