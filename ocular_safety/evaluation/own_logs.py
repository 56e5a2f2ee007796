"""A user's way on the simulator: drive, calibrate by scans, IMU and wheels, and try the bundle."""

import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ocular_safety.bundle.files import write_bundle
from ocular_safety.evaluation.campaign.runner import OURS
from ocular_safety.evaluation.planar.filters import BRAKING_ALONE
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.logs.collector import LogCollector
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import silent
from ocular_safety.simulation.courses import random_course
from ocular_safety.simulation.simulator import TRUTH
from ocular_safety.simulation.world import FLOORS, Patch
from ocular_safety.training.coverage import check_coverage
from ocular_safety.training.pipeline import calibrate_logs
from ocular_safety.training.simulated_drive import hall, simulated_drive
from ocular_safety.training.simulated_logs import FIRST_SEED

_TILES = 7, 3  # along and across the hall, each with a friction of its own


def try_own_logs(
    parameters: Parameters,
    floor: str,
    seconds: float,
    courses: int,
    seed: int,
    patchy: bool,
    elsewhere: bool,
) -> dict[str, Any]:
    """The simulator's truth measures the fresh stops: in the same hall, or `elsewhere`."""
    camera = parameters.camera.model_copy(update={"topic": ""})
    plain = parameters.model_copy(
        update={"bundle": "", "camera": camera, "reference_odom_topic": ""}
    )
    judged = plain.model_copy(update={"reference_odom_topic": TRUTH.topic})
    first = FIRST_SEED + seed
    findings = calibrate_logs([_drive(plain, floor, first, first, seconds, patchy)], plain)
    findings.check()
    later = _drive(judged, floor, seed if elsewhere else first, seed, seconds, patchy)
    fresh = check_coverage(findings.bundle, [later], judged, silent)
    counts = [row["stops"] for row in fresh["rows"]]
    covered = np.average([row["coverage"] or 0.0 for row in fresh["rows"]], weights=counts)
    row = {key: findings.floor_rows[0][key] for key in ("floor", "scored_stops", "braking")}
    row |= {"fresh_stops": sum(counts), "coverage": float(covered), "holds": fresh["holds"]}

    with tempfile.TemporaryDirectory() as folder:
        write_bundle(findings.bundle, file := Path(folder, "own.bundle"))
        calibrated = plain.model_copy(update={"bundle": str(file)})
        for name, variant in ("calibrated", OURS), ("declared", BRAKING_ALONE):
            runs = [
                run_scenario(calibrated, _course(floor, seed + each), variant)
                for each in range(courses)
            ]
            times = [run.time for run in runs if run.arrived and run.time]
            row[f"{name}_time"] = float(np.mean(times)) if len(times) == courses else None
            row[f"{name}_collisions"] = sum(run.collided for run in runs)
    return row


def _drive(
    parameters: Parameters, floor: str, place: int, seed: int, seconds: float, patchy: bool
) -> Log:
    world, collector = hall(floor), LogCollector(parameters)
    box = world.patches[0].box
    along, across = _TILES if patchy else (1, 1)
    xs, ys = np.linspace(*box[:2], along + 1), np.linspace(*box[2:], across + 1)
    boxes = [(*x, *y) for x in pairwise(xs.tolist()) for y in pairwise(ys.tolist())]
    random, grips = np.random.default_rng(place), FLOORS[floor].friction
    tiles = [Patch(floor=floor, box=box, friction=random.uniform(*grips)) for box in boxes]
    tiled = world.model_copy(update={"patches": tiles})
    robot = parameters.model_copy(update={"reference_odom_topic": ""})  # only the log hears it
    simulated_drive(robot, tiled, seed, seconds, [collector])
    return collector.log(f"{floor} {seed}", floor)


def _course(floor: str, seed: int) -> Scenario:
    world = random_course(seed)
    patches = [Patch(floor=floor, box=patch.box) for patch in world.patches]
    return Scenario(world=world.model_copy(update={"patches": patches}), driver="direct", seed=seed)
