"""How much time the filter costs on courses that end just before a wall."""

from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.courses import Course, random_course
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.stack.nodes import build_all

FREE, UNFILTERED, BRAKING_ALONE, CALIBRATED = VARIANTS = (
    "no filter, wall removed",
    "no filter",
    "robot.braking alone",
    "calibrated",
)


def _run(parameters: Parameters, variant: str, seed: int) -> tuple[bool, bool, float]:
    world = random_course(seed)
    if variant == FREE:
        world = world.model_copy(update={"walls": world.walls[1:]})
    if variant != CALIBRATED:
        blind = parameters.camera.model_copy(update={"topic": ""})
        parameters = parameters.model_copy(update={"bundle": "", "camera": blind})
    is_filtered = variant in (BRAKING_ALONE, CALIBRATED)
    nodes = build_all(parameters) if is_filtered else []
    run = Course(parameters, world, seed, nodes, is_filtered).finish()
    return run.collisions > 0, run.reached_goal, run.first_at_goal or np.nan


def wall_campaign(parameters: Parameters, seeds: range, progress: Progress) -> dict[str, Any]:
    """Time runs until the robot is first at the goal, so the free run may overshoot for free."""
    trials = [(parameters, variant, seed) for seed in seeds for variant in VARIANTS]
    results = np.reshape(run_trials(_run, trials, "Driving", progress), (len(seeds), -1, 3))
    collided, arrived, times = results.T
    is_common = np.isfinite(times).all(axis=0)
    if not is_common.any():
        raise InputError("no seed brought every variant to its goal: give more runs")
    lost = (times - times[0])[:, is_common].mean(axis=1)
    rows = [
        {
            "filter": variant,
            "runs": len(seeds),
            "collisions": int(collided[index].sum()),
            "arrived": int(arrived[index].sum()),
            "mean_time": float(times[index, is_common].mean()),
            "time_lost": float(lost[index]),
        }
        for index, variant in enumerate(VARIANTS)
    ]
    ratio = lost[VARIANTS.index(CALIBRATED)] / lost[VARIANTS.index(BRAKING_ALONE)]
    return {"rows": rows, "timed_runs": int(is_common.sum()), "time_lost_ratio": float(ratio)}
