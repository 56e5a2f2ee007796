"""The same careless controller on ice, with and without the filter."""

from pathlib import Path
from typing import Any

from ocular_safety.parameters.files import load_parameters
from ocular_safety.reports.demo import save_animation
from ocular_safety.resources import resource
from ocular_safety.ros.commands import CONTROLLER, SIMULATOR
from ocular_safety.ros.demos import Request
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.simulation.world import load_world
from ocular_safety.stack.nodes import node_names


def show(request: Request) -> dict[str, dict[str, Any]]:
    file, world = resource("config/sim.yaml"), request.world or resource("sim/worlds/ice.yaml")
    layout = load_world(world)
    request.say("Driving without the filter...")
    unfiltered = run_demo(file, world, request.seed, request.gui, is_filtered=False)
    request.say("Driving with it...")
    filtered = run_demo(file, world, request.seed, request.gui, is_filtered=True)
    titled = {"Without the filter": unfiltered, "With ocular_safety": filtered}
    save_animation(titled, layout, load_parameters(file), request.out)
    return {"filtered": filtered.summary(), "unfiltered": unfiltered.summary()}


def run_demo(file: Path, world: Path, seed: int, gui: bool, is_filtered: bool) -> Run:
    parameters, namespace = load_parameters(file), "filtered" if is_filtered else "unfiltered"
    referee = Referee(parameters, load_world(world))
    run = referee.run

    def is_ready() -> bool:
        if not (is_filtered and run.truth):
            return bool(run.truth)
        ready = "calibrated" if parameters.bundle else "fallback"
        return bool(run.statuses) and run.statuses[-1].decision.mode == ready

    with simulation(referee, file, namespace) as live:
        for name in node_names(parameters) if is_filtered else []:
            live.processes.start(name)
        live.processes.start(SIMULATOR, world=str(world.absolute()), seed=seed, gui=gui)
        live.wait_for(is_ready)
        live.processes.start(CONTROLLER, world=str(world.absolute()), is_filtered=is_filtered)
        live.wait_for(lambda: referee.is_over)
    return run
