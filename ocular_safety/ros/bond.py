"""The filter's half of the bond by which Nav2's lifecycle manager knows that it lives."""

import uuid
from collections.abc import Callable

from rclpy.node import Node

from ocular_safety.conversions.common import write_time
from ocular_safety.ros.host import every, optional_class

_PERIOD, _TIMEOUT = 0.1, 4.0  # s, as Nav2's servers have them


class Bond:
    """It only speaks. The filter must outlive the manager, so the other half is of no interest,
    and listening would wake the fast node for every heartbeat of every server.
    """

    def __init__(self, node: Node, now: Callable[[], float]) -> None:
        self._now, self._status = now, None
        if kind := optional_class("bond/msg/Status"):
            self._status = kind(
                id=node.get_name(), heartbeat_period=_PERIOD, heartbeat_timeout=_TIMEOUT
            )
            self._publisher = node.create_publisher(kind, "bond", 5)
            every(node, _PERIOD, self._beat)
        else:
            node.get_logger().info("no bond: the package 'bond' is not installed")

    def form(self) -> None:
        if self._status is not None:
            self._status.instance_id, self._status.active = str(uuid.uuid4()), True
            self._beat()

    def release(self) -> None:
        # Said once: a repeat could break the bond of the next activation.
        if self._status is not None and self._status.active:
            self._status.active = False
            self._publisher.publish(self._status)

    def _beat(self) -> None:
        if self._status is not None and self._status.active:
            write_time(self._status.header.stamp, self._now())
            self._publisher.publish(self._status)
