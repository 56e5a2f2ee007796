"""ROS time at little cost: rclpy's clock builds two objects for every tick of /clock."""

import time
from collections import deque
from collections.abc import Callable

from rclpy.node import Node

from ocular_safety.conversions.common import read_time
from ocular_safety.conversions.serialised import decoder
from ocular_safety.ros.host import message_class
from ocular_safety.stack.ports import CLOCK


def quick_clock(node: Node) -> Callable[[], float]:
    """Takes over the node's subscription to /clock, if it has one. Its own clock then stands."""
    kind = message_class(CLOCK.message)
    subscription = next((each for each in node.subscriptions if each.msg_type is kind), None)
    if subscription is None:
        return time.time
    ticks, decode = deque[bytes](maxlen=1), decoder(CLOCK.message, message_class)
    # rclpy counts a callback's arguments, which a built-in method does not show.
    subscription.raw, subscription.callback = True, lambda tick: ticks.append(tick)  # noqa: PLW0108
    return lambda: read_time(decode(ticks[0]).clock) if ticks else 0.0
