"""Seeded runs towards a wall, each with one fault injected on the way."""

from typing import Any

import numpy as np

from ocular_safety.evaluation.sabotage import FAULTS, SabotagedStack
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.courses import Course, random_course
from ocular_safety.simulation.parallel import run_trials


def fault_run(parameters: Parameters, seed: int) -> tuple[bool, bool, bool]:
    """Whether it collided, drove on after the fault if it had to, and rested at its goal."""
    stack = SabotagedStack(parameters, FAULTS[seed % len(FAULTS)], seed)
    run = Course(parameters, random_course(seed), seed, [stack], is_filtered=True).finish()
    return run.collisions > 0, stack.has_resumed or run.reached_goal, run.reached_goal


def fault_campaign(parameters: Parameters, seeds: range, progress: Progress) -> dict[str, Any]:
    """A crash of any node ends the campaign with its error."""
    trials = [(parameters, seed) for seed in seeds]
    collided, resumed, arrived = np.array(run_trials(fault_run, trials, "Driving", progress)).T
    kinds = np.array([FAULTS[seed % len(FAULTS)][0] for seed in seeds])
    rows = [
        {
            "fault": kind,
            "runs": int((kinds == kind).sum()),
            "collisions": int(collided[kinds == kind].sum()),
            "resumed": int(resumed[kinds == kind].sum()),
            "arrived": int(arrived[kinds == kind].sum()),
        }
        for kind in dict.fromkeys(kinds.tolist())
    ]
    return {"rows": rows, "failed_seeds": np.array(seeds)[collided | ~resumed].tolist()}
