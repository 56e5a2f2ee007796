"""How much time the filter costs on courses that end just before a wall."""

from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.evaluation.campaign.runner import OURS, UNFILTERED
from ocular_safety.evaluation.planar.filters import BRAKING_ALONE, FREE
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.courses import random_course
from ocular_safety.simulation.parallel import run_trials

VARIANTS = {
    FREE: "no filter, wall removed",
    UNFILTERED: "no filter",
    BRAKING_ALONE: "robot.braking alone",
    OURS: "calibrated",
}


def _run(parameters: Parameters, variant: str, seed: int) -> tuple[bool, bool, float]:
    scenario = Scenario(world=random_course(seed), driver="direct", seed=seed)
    outcome = run_scenario(parameters, scenario, variant)
    return outcome.collided, outcome.arrived, outcome.time or np.nan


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
        for index, variant in enumerate(VARIANTS.values())
    ]
    ratio = lost[-1] / lost[-2]
    return {"rows": rows, "timed_runs": int(is_common.sum()), "time_lost_ratio": float(ratio)}
