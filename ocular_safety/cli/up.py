"""`up`: starts the stack where `ros2 launch` is not installed."""

import time

import typer

from ocular_safety.cli.common import Namespace, ParamsFile, say
from ocular_safety.cli.groups import app
from ocular_safety.cli.signals import POLL, ready_to_run_nodes


@app.command()
def up(params: ParamsFile, namespace: Namespace = "") -> None:
    """Start the nodes, start again any that dies, and run until interrupted."""
    from ocular_safety.parameters.files import load_any_parameters
    from ocular_safety.parameters.schema import FILTER_NODE
    from ocular_safety.ros.processes import Processes
    from ocular_safety.ros.restarts import RESTART_DELAY, Restarts
    from ocular_safety.stack.checks import checked_node_names

    names = checked_node_names(load_any_parameters(params, namespace))
    stopping = ready_to_run_nodes()
    with Processes(params, namespace) as processes:
        for name in names:
            processes.start(name)
        restarts, due = Restarts(), dict[str, float]()
        while not stopping.wait(POLL):
            for name, code in processes.ended().items():
                is_allowed, verdict = restarts.judge(name, code, time.monotonic())
                say(verdict)
                if is_allowed:
                    due[name] = time.monotonic() + RESTART_DELAY
                elif name == FILTER_NODE:
                    raise typer.Exit(1)
            for name in [name for name in due if due[name] <= time.monotonic()]:
                del due[name]
                processes.start(name)
