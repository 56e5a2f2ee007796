"""The same careless controller on ice, with and without the filter."""

from pathlib import Path
from typing import Any

from ocular_safety.parameters.files import load_parameters
from ocular_safety.reports.demo import save_animation
from ocular_safety.resources import resource
from ocular_safety.ros.demos import Request
from ocular_safety.ros.live_run import run_live
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.simulation.world import load_world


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
    referee, place = Referee(load_parameters(file), load_world(world)), str(world.absolute())
    simulator = {"world": place, "seed": seed, "gui": gui}
    return run_live(file, referee, simulator, {"world": place}, is_filtered)
