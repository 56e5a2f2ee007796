"""`plan`: starts the optional controller node."""

import typer

from ocular_safety.cli.common import Namespace, ParamsFile
from ocular_safety.cli.groups import app
from ocular_safety.cli.signals import POLL, ready_to_run_nodes


@app.command()
def plan(params: ParamsFile, namespace: Namespace = "") -> None:
    """Drive to each goal on goal_pose, round obstacles and uncertain floors. Run it beside `up`."""
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.ros.commands import PLANNER
    from ocular_safety.ros.processes import Processes

    load_parameters(params, namespace)
    stopping = ready_to_run_nodes()
    with Processes(params, namespace) as processes:
        processes.start(PLANNER)
        while not stopping.wait(POLL):
            if processes.ended():
                raise typer.Exit(1)
