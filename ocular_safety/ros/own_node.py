"""A node for a command that takes part in the graph from its own process."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ocular_safety.errors import InputError
from ocular_safety.ros.large_messages import prefer_sockets, widen_sockets


@contextlib.contextmanager
def own_node(name: str, namespace: str, **options: Any) -> Iterator[Node]:
    context = rclpy.Context()
    prefer_sockets()
    # rclpy's own handlers would shut ROS down before a last zero is sent.
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        absolute = f"/{namespace.strip('/')}"
        node = Node(f"{name}_{os.getpid()}", namespace=absolute, context=context, **options)
        try:
            widen_sockets()
            yield node
        finally:
            node.destroy_node()
    except InvalidNamespaceException:
        raise InputError(f"--namespace needs letters, digits, _ and /, not {namespace!r}") from None
    finally:
        rclpy.shutdown(context=context)
