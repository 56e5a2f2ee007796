"""Runs the driver on a real robot, and logs the topics as they arrive."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rclpy.node import Node

from ocular_safety.logs.drive_log import DriveLog, logged_ports
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.driver import Driver
from ocular_safety.ros.host import Host, message_class, port_quality
from ocular_safety.ros.node_parameters import follow_clock
from ocular_safety.ros.own_node import own_node
from ocular_safety.ros.processes import Processes
from ocular_safety.stack.component import Port
from ocular_safety.stack.nodes import process_names
from ocular_safety.stack.ports import Ports

_LISTENING = 5.0  # s for a running filter to be heard
_STOPPING = 8.0  # s for the robot to come to rest after an interrupt
_STALLED = 30.0  # s without a tick of /clock


def drive_robot(
    parameters: Parameters,
    namespace: str,
    driver: Driver,
    log: DriveLog | None,
    is_interrupted: Callable[[], bool],
    own_filter: tuple[Path, Mapping[str, Any]] | None = None,
) -> None:
    """If no filter is heard, one is started with the file and overrides in `own_filter`."""
    with contextlib.ExitStack() as stack:
        node = stack.enter_context(own_node("safety_drive", namespace))
        follow_clock(node, parameters.use_sim_time)
        report, host = driver.report, Host(node, driver)
        driver.report, processes = report, None
        if log:
            _record(node, host, Ports(parameters), log)
        try:
            if own_filter:
                _spin(host, _LISTENING, lambda: bool(driver.link.decision) or is_interrupted())
                if not (driver.link.decision or is_interrupted()):
                    file, overrides = own_filter
                    processes = stack.enter_context(Processes(file, namespace, overrides))
                    for name in process_names(parameters):
                        processes.start(name)

            def is_done() -> bool:
                if processes and (ended := processes.ended()):
                    driver.problem = f"{', '.join(ended)} ended"
                return driver.is_over or bool(driver.problem) or is_interrupted()

            while not is_done():
                before = host.now()
                _spin(host, _STALLED, is_done)
                if host.now() == before and not is_done():
                    driver.problem = "use_sim_time is set, but /clock stands still"
            driver.finish()
            _spin(host, _STOPPING if driver.has_moved else 0.0, lambda: driver.is_over)
        finally:
            host.close()


def _spin(host: Host, seconds: float, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    host.spin_until(lambda: is_done() or time.monotonic() >= deadline)


def _record(node: Node, host: Host, ports: Ports, log: DriveLog) -> None:
    def keep(port: Port, data: bytes) -> None:
        # Until the first /clock there is no time to give a message, and only mounts need none.
        if host.now() or port.delivery == "latched":
            log.write(host.now(), port, data)

    for port in logged_ports(ports):
        each = dataclasses.replace(port, delivery="each") if port.delivery == "newest" else port
        kind, quality = message_class(port.message), port_quality(each, False)
        node.create_subscription(kind, port.topic, functools.partial(keep, port), quality, raw=True)
