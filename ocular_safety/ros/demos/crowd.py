"""The same careless controller across a crowd, with and without the filter."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from ocular_safety.logs.walks import read_walks, scene_files
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import Parameters
from ocular_safety.resources import resource
from ocular_safety.ros.demos import Request
from ocular_safety.ros.live_run import run_live
from ocular_safety.simulation.crowds import (
    LENGTH,
    PLAZA,
    TIME_LIMIT,
    Crowd,
    recorded_crossing,
    synthetic_crossing,
)
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.simulation.walkers import CrowdSimulator
from ocular_safety.simulation.world import Patch

_SHOWN = Patch(floor="dry", box=(-1.0, LENGTH + 1.0, -2.7, 2.7))


def _crowd(recording: str, seed: int) -> Crowd:
    if recording:
        return recorded_crossing(read_walks(Path(recording)), seed)
    return synthetic_crossing(seed)


def simulator(parameters: Parameters, recording: str, seed: int, gui: bool) -> CrowdSimulator:
    return CrowdSimulator(parameters, _crowd(recording, seed), seed, gui=gui, is_live=True)


def _recording(request: Request) -> str:
    """`--world`, or else one of the public data's scenes; empty if there is neither."""
    data = os.environ.get("OCULAR_DATA")
    if request.world or not (data and Path(data, "pedestrians").is_dir()):
        return str(request.world.absolute()) if request.world else ""
    files = scene_files(Path(data, "pedestrians").absolute())
    return str(files[request.seed % len(files)])


def _until_contact(run: Run) -> Run:
    """The picture stops there, since legs pass through the robot and leave nothing to see."""
    truth = [each for each in run.truth if each.stamp - run.started_at <= run.collided_at]
    return dataclasses.replace(run, truth=truth)


def show(request: Request) -> dict[str, dict[str, Any]]:
    # Not at the top, since the simulator's process imports this file too.
    from ocular_safety.reports.demo import save_animation

    file, recording, runs = resource("config/sim.yaml"), _recording(request), {}
    parameters, crowd = load_parameters(file), _crowd(recording, request.seed)
    walkers = Path(recording).name or "synthetic"
    request.say(
        f"The walkers are replayed from {walkers}."
        if recording
        else "The walkers are synthetic: OCULAR_DATA names no folder that holds pedestrians/."
    )
    simulated = {"recording": recording, "seed": request.seed, "gui": request.gui}
    simulated["component"] = f"{__name__}:simulator"
    driven = {
        "component": "ocular_safety.simulation.careless:CarelessController",
        "goal": PLAZA.goal,
    }
    for name, is_filtered in (("unfiltered", False), ("filtered", True)):
        request.say(
            "Driving with the filter..." if is_filtered else "Driving without the filter..."
        )
        referee = Referee(parameters, PLAZA, TIME_LIMIT)
        runs[name] = run_live(file, referee, simulated, driven, is_filtered)
    shown = map(_until_contact, runs.values())
    titled = dict(zip(("Without the filter", "With ocular_safety"), shown, strict=True))
    save_animation(
        titled, PLAZA.model_copy(update={"patches": [_SHOWN]}), parameters, request.out, crowd
    )
    return {name: run.summary() | {"walkers": walkers} for name, run in reversed(runs.items())}
