"""Finds each rival's fastest tuning that never collides.

A ladder is one choice of the other settings, with the main one rising from bold to cautious.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.rivals.cbf import Cbf
from ocular_safety.evaluation.rivals.monitor import Monitor
from ocular_safety.evaluation.rivals.node import Rival
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.parallel import run_trials

_HORIZONS = np.geomspace(0.8, 4.0, 22).round(2).tolist()  # s, in steps of 8 %
_GAINS = np.geomspace(3.0, 0.3, 31).round(2).tolist()
_LIMIT_ZONES = (0.0, 2.0), (1.0, 1.0), (2.5, 1.5)  # radius in m, and speed in m/s


def ladders() -> dict[str, list[list[Rival]]]:
    monitors = itertools.product((1, 6), (0.01, 0.06), _LIMIT_ZONES)
    barriers = [*itertools.product([0.5], (0.04, 0.08, 0.14), (0.5, 1.5, 5.0))]
    barriers += [(0.75, 0.08, 1.5), (1.0, 0.08, 1.5)]
    return {
        "monitor": [
            [
                Monitor(
                    time_before_collision=horizon,
                    simulation_time_step=0.02,
                    min_points=points,
                    footprint_padding=padding,
                    limit_radius=radius,
                    linear_limit=speed,
                    angular_limit=2.0,
                )
                for horizon in _HORIZONS
            ]
            for points, padding, (radius, speed) in monitors
        ],
        "cbf": [
            [Cbf(gain=gain, exponent=power, margin=margin, turn_weight=weight) for gain in _GAINS]
            for power, margin, weight in barriers
        ],
    }


@dataclass(frozen=True)
class Climbed:
    rungs: list[Rival]  # from the first that never collided
    mean_time: float  # a run that does not arrive counts with its time limit
    arrived: int


def climb(parameters: Parameters, rungs: list[Rival], scenarios: Sequence[Scenario]) -> Climbed:
    order = list(scenarios)
    for index, rival in enumerate(rungs):
        times, arrived = [], 0
        for place, scenario in enumerate(order):
            outcome = run_scenario(parameters, scenario, rival)
            if outcome.collided:
                order.insert(0, order.pop(place))  # the next rung most likely fails there too
                break
            times.append((outcome.arrived and outcome.time) or scenario.time_limit)
            arrived += outcome.arrived
        else:
            return Climbed(rungs[index:], float(np.mean(times)), arrived)
    return Climbed([], math.inf, 0)


def tune(
    parameters: Parameters, name: str, scenarios: Sequence[Scenario], progress: Progress
) -> list[dict[str, Any]]:
    """Each ladder's first rung without a collision, with the fastest first."""
    trials = [(parameters, rungs, scenarios) for rungs in ladders()[name]]
    climbs = run_trials(climb, trials, f"Tuning the {name}", progress)
    best = sorted((each for each in climbs if each.rungs), key=lambda each: each.mean_time)
    if not best:
        raise InputError(f"every tuning of the {name} collides")
    return [
        {
            "settings": each.rungs[0].model_dump(),
            "mean_time": each.mean_time,
            "arrived": each.arrived,
        }
        for each in best
    ]
