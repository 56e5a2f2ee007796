"""One run of the demo, with every node as a process of its own."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ocular_safety.errors import InputError
from ocular_safety.parameters.files import load_parameters
from ocular_safety.ros.commands import CONTROLLER, SIMULATOR
from ocular_safety.ros.host import Host
from ocular_safety.ros.isolation import isolate
from ocular_safety.ros.processes import Processes
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.simulation.world import load_world
from ocular_safety.stack.nodes import node_names

_TIME_LIMIT = 240.0  # s, with room for a first start's compiling on a slow machine


def run_demo(file: Path, world: Path, seed: int, gui: bool, is_filtered: bool) -> Run:
    isolate()
    parameters, namespace = load_parameters(file), "filtered" if is_filtered else "unfiltered"
    referee, context = Referee(parameters, load_world(world)), rclpy.Context()
    run, deadline = referee.run, time.monotonic() + _TIME_LIMIT
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node("referee", namespace=namespace, context=context)
    host = Host(node, referee)

    def is_ready() -> bool:
        if not (is_filtered and run.truth):
            return bool(run.truth)
        ready = "calibrated" if parameters.bundle else "fallback"
        return bool(run.statuses) and run.statuses[-1].decision.mode == ready

    with tempfile.TemporaryFile("w+") as log, Processes(file, namespace, log=log) as processes:

        def wait_for(condition: Callable[[], bool]) -> None:
            host.spin_until(lambda: has_failed() or condition())

        def has_failed() -> bool:
            ended = processes.ended()
            if ended or time.monotonic() > deadline:
                log.seek(0)
                last_words = log.read().strip().rpartition("\n")[2]
                what = f"{', '.join(ended)} ended" if ended else "the run took too long"
                raise InputError(f"{what}; the last line logged: {last_words}")
            return False

        try:
            for name in node_names(parameters) if is_filtered else []:
                processes.start(name)
            processes.start(SIMULATOR, world=str(world.absolute()), seed=seed, gui=gui)
            wait_for(is_ready)
            processes.start(CONTROLLER, world=str(world.absolute()), is_filtered=is_filtered)
            wait_for(lambda: referee.is_over)
        finally:
            node.destroy_node()
            rclpy.shutdown(context=context)
    return run
