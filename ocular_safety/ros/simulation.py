"""A simulation's processes on loopback, and one component in this process that takes part."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ocular_safety.errors import InputError
from ocular_safety.ros.host import Host
from ocular_safety.ros.isolation import isolate
from ocular_safety.ros.processes import Processes
from ocular_safety.stack.component import Component

_TIME_LIMIT = 600.0  # s, with room for a first start's compiling on a slow machine


class Simulation:
    def __init__(self, host: Host, processes: Processes, log: IO[str]) -> None:
        self.processes, self._host, self._log = processes, host, log

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def wait_for(self, condition: Callable[[], bool]) -> None:
        """Raises if a process ends, or if the wait is endless."""
        deadline = time.monotonic() + _TIME_LIMIT

        def is_done() -> bool:
            ended = self.processes.ended()
            if ended or time.monotonic() > deadline:
                last_words = self.log().strip().rpartition("\n")[2]
                what = f"{', '.join(ended)} ended" if ended else "the run took too long"
                raise InputError(f"{what}; the last line logged: {last_words}")
            return condition()

        self._host.spin_until(is_done)

    def wait_until(self, steady_time: float) -> None:
        self.wait_for(lambda: time.monotonic() >= steady_time)


@contextlib.contextmanager
def simulation(
    component: Component, file: Path, namespace: str, overrides: Mapping[str, Any] | None = None
) -> Iterator[Simulation]:
    isolate()
    overrides = {"watchdog": False, **(overrides or {})}  # or the filter would wait for one
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node("referee", namespace=namespace, context=context)
    try:
        with (
            tempfile.TemporaryFile("a+") as log,
            Processes(file, namespace, overrides, log) as processes,
        ):
            yield Simulation(Host(node, component), processes, log)
    finally:
        node.destroy_node()
        rclpy.shutdown(context=context)
