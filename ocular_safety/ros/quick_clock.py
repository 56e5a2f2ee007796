"""ROS time at little cost: rclpy wakes a node, and builds two objects, for each tick of /clock."""

import time
from collections.abc import Callable

from rclpy.node import Node

from ocular_safety.conversions.common import read_time
from ocular_safety.conversions.serialised import decoder
from ocular_safety.ros.host import message_class
from ocular_safety.stack.ports import CLOCK


def quick_clock(node: Node) -> Callable[[], float]:
    """Takes over the node's subscription to /clock, if it has one. Its own clock then stands.

    Call it before the node is given to an executor.
    """
    kind = message_class(CLOCK.message)
    subscription = next((each for each in node.subscriptions if each.msg_type is kind), None)
    if subscription is None:
        return time.time
    # The executor then never sees it, and the newest tick waits until the time is asked for.
    node._subscriptions.remove(subscription)
    decode, latest = decoder(CLOCK.message, message_class), 0.0

    def now() -> float:
        nonlocal latest
        while tick := subscription.handle.take_message(kind, True):
            latest = read_time(decode(tick[0]).clock)
        return latest

    return now
