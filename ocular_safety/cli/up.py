"""`up`: starts the stack where `ros2 launch` is not installed."""

import importlib
import signal
import threading

import typer

from ocular_safety.cli.common import Namespace, ParamsFile, say

_POLL = 0.1  # s


def up(params: ParamsFile, namespace: Namespace = "") -> None:
    """Start the nodes, and run until interrupted."""
    from ocular_safety.parameters.files import FILTER_NODE, load_parameters
    from ocular_safety.ros.processes import Processes
    from ocular_safety.stack.checks import checked_node_names

    names = checked_node_names(load_parameters(params, namespace))
    importlib.import_module("ocular_safety.msg")  # if ROS is missing, say so once and here
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    with Processes(params, namespace) as processes:
        for name in names:
            processes.start(name)
        while not stopping.wait(_POLL):
            for name, code in processes.ended().items():
                say(f"{name} ended with code {code}.")
                if name == FILTER_NODE:
                    raise typer.Exit(1)
                say("The filter goes on, braking as for its worst floor.")
