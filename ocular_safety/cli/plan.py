"""`plan`: starts the optional controller node."""

import importlib
import signal
import threading

import typer

from ocular_safety.cli.common import Namespace, ParamsFile

_POLL = 0.1  # s


def plan(params: ParamsFile, namespace: Namespace = "") -> None:
    """Drive to each goal on goal_pose, round obstacles and uncertain floors. Run it beside `up`."""
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.ros.commands import PLANNER
    from ocular_safety.ros.processes import Processes

    load_parameters(params, namespace)
    importlib.import_module("ocular_safety.msg")  # if ROS is missing, say so once and here
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    with Processes(params, namespace) as processes:
        processes.start(PLANNER)
        while not stopping.wait(_POLL):
            if processes.ended():
                raise typer.Exit(1)
