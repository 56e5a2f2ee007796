"""A user's way on the simulator: drive, calibrate by scans, IMU and wheels, and try the bundle."""

import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ocular_safety.bundle.files import read_bundle, write_bundle
from ocular_safety.evaluation.campaign.runner import OURS
from ocular_safety.evaluation.planar.filters import BRAKING_ALONE
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.logs.collector import LogCollector
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.room import Area
from ocular_safety.progress import Progress, silent
from ocular_safety.simulation.courses import random_course
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.simulation.simulator import TRUTH
from ocular_safety.simulation.world import FLOORS, Patch
from ocular_safety.training.coverage import check_coverage
from ocular_safety.training.pipeline import calibrate_logs
from ocular_safety.training.simulated.drive import AREA, hall, simulated_drive
from ocular_safety.training.simulated.logs import FIRST_SEED

_TILES = 7, 3  # along and across the hall, each with a friction of its own
_ASKEW, _WIDE = 0.4, Area(14.0, 10.0)  # rad, and an area that holds the usual one turned by that


class _Ground(NamedTuple):
    floor: str
    seed: int  # of its friction
    patchy: bool
    askew: bool = False


def try_own_logs(
    parameters: Parameters,
    floors: Sequence[str],
    seconds: float,
    courses: int,
    seed: int,
    patchy: bool = False,
    elsewhere: bool = False,
    askew: bool = False,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """One bundle for all floors, and a row for each.

    The simulator's truth measures the fresh stops: in the same hall, `elsewhere` or `askew`.
    Askew, they all keep to one line, which the calibration did not favour.
    """
    camera = parameters.camera.model_copy(update={"topic": ""})
    plain = parameters.model_copy(
        update={"bundle": "", "camera": camera, "reference_odom_topic": ""}
    )
    first = FIRST_SEED + seed
    drives = [(plain, _Ground(floor, first, patchy), first, seconds) for floor in floors]
    findings = calibrate_logs(run_trials(_drive, drives, "Driving", progress), plain)
    findings.check()
    keys = "floor", "stops", "scored_stops", "block_length", "more_stops", "braking"
    rows = [{key: row[key] for key in keys} for row in findings.floor_rows]
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(findings.bundle, file := Path(folder, "own.bundle"))
        place = seed if elsewhere else first
        grounds = [_Ground(row["floor"], place, patchy, askew) for row in rows]
        trials = [(plain, file, ground, seed, seconds) for ground in grounds]
        covered = run_trials(_fresh_stops, trials, "Driving again", progress)
        runs = [(plain, file, row["floor"], range(seed, seed + courses)) for row in rows]
        timed = run_trials(_unseen_courses, runs, "Trying courses", progress)
    return [row | stops | times for row, stops, times in zip(rows, covered, timed, strict=True)]


def _fresh_stops(
    plain: Parameters, file: Path, ground: _Ground, seed: int, seconds: float
) -> dict[str, Any]:
    """Stops in a leaf without a threshold fall back, and are not counted."""
    judged = plain.model_copy(update={"reference_odom_topic": TRUTH.topic})
    log = _drive(judged, ground, seed, seconds)
    fresh = check_coverage(read_bundle(file), [log], judged, silent)
    rows = [row for row in fresh["rows"] if row["coverage"] is not None]
    count = sum(row["stops"] for row in rows)
    coverage = sum(row["coverage"] * row["stops"] for row in rows) / count if count else None
    return {"fresh_stops": count, "coverage": coverage, "holds": fresh["holds"]}


def _unseen_courses(plain: Parameters, file: Path, floor: str, seeds: range) -> dict[str, Any]:
    """The filter is told the floor's name. Each patch draws its own friction."""
    told = plain.adaptation.model_copy(update={"floor": floor})
    calibrated = plain.model_copy(update={"bundle": str(file), "adaptation": told})
    row: dict[str, Any] = {}
    for name, variant in ("calibrated", OURS), ("declared", BRAKING_ALONE):
        runs = [run_scenario(calibrated, _course(floor, seed), variant) for seed in seeds]
        times = [run.time for run in runs if run.arrived and run.time]
        row[f"{name}_time"] = float(np.mean(times)) if len(times) == len(runs) else None
        row[f"{name}_collisions"] = sum(run.collided for run in runs)
    return row


def _drive(parameters: Parameters, ground: _Ground, seed: int, seconds: float) -> Log:
    floor, place, patchy, askew = ground
    world, collector = hall(floor, _WIDE if askew else AREA), LogCollector(parameters)
    box = world.patches[0].box
    along, across = _TILES if patchy else (1, 1)
    xs, ys = np.linspace(*box[:2], along + 1), np.linspace(*box[2:], across + 1)
    boxes = [(*x, *y) for x in pairwise(xs.tolist()) for y in pairwise(ys.tolist())]
    random, grips = np.random.default_rng(place), FLOORS[floor].friction
    tiles = [Patch(floor=floor, box=box, friction=random.uniform(*grips)) for box in boxes]
    tiled = world.model_copy(update={"patches": tiles, "start": (0.0, 0.0, _ASKEW * askew)})
    robot = parameters.model_copy(update={"reference_odom_topic": ""})  # only the log hears it
    simulated_drive(robot, tiled, seed, seconds, [collector], keeps_line=askew)
    return collector.log(f"{floor} {seed}", floor)


def _course(floor: str, seed: int) -> Scenario:
    world = random_course(seed)
    patches = [Patch(floor=floor, box=patch.box) for patch in world.patches]
    return Scenario(world=world.model_copy(update={"patches": patches}), driver="direct", seed=seed)
