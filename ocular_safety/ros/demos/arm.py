"""A Panda brings its rated load down to a table, with and without the filter."""

from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.reports.arm_demo import save_arm_animation
from ocular_safety.resources import resource
from ocular_safety.ros.commands import CONTROLLER, SIMULATOR
from ocular_safety.ros.demos import Request
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.arm.referee import ArmReferee
from ocular_safety.simulation.arm.scenes import simulated_arm
from ocular_safety.stack.nodes import node_names

_SIMULATOR = "ocular_safety.simulation.arm.simulator:ArmSimulator"
_REACHER = "ocular_safety.simulation.arm.controllers:Reacher"


def show(request: Request) -> dict[str, dict[str, Any]]:
    if request.world:
        raise InputError("--scenario arm takes no --world")
    file = resource("config/panda.yaml")
    request.say("Reaching without the filter...")
    unfiltered = _run(file, request, is_filtered=False)
    request.say("Reaching with it...")
    filtered = _run(file, request, is_filtered=True)
    save_arm_animation(
        {"Without the filter": unfiltered, "With ocular_safety": filtered}, request.out
    )
    return {"filtered": filtered.summary(), "unfiltered": unfiltered.summary()}


def _run(file: Path, request: Request, is_filtered: bool) -> ArmReferee:
    parameters = simulated_arm(file.stem)
    referee = ArmReferee(parameters)

    def is_ready() -> bool:
        modes = [status.decision.mode for status in referee.statuses[-1:]]
        return bool(referee.truth) and (modes == ["calibrated"] or not is_filtered)

    with simulation(referee, file, "filtered" if is_filtered else "unfiltered") as live:
        for name in node_names(parameters) if is_filtered else []:
            live.processes.start(name)
        scene = {"scene": "table", "seed": request.seed, "gui": request.gui}
        live.processes.start(SIMULATOR, component=_SIMULATOR, **scene)
        live.wait_for(is_ready)
        live.processes.start(CONTROLLER, component=_REACHER, is_filtered=is_filtered)
        live.wait_for(lambda: referee.is_over)
    return referee
