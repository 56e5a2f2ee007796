"""Finds the Collision Monitor's zones that bring it across most often without a moving contact."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocular_safety.evaluation.campaign.runner import Outcome
from ocular_safety.evaluation.crowd.crossing import cross, crowd_for
from ocular_safety.evaluation.crowd.monitor import CrowdMonitor
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.crowds import TIME_LIMIT
from ocular_safety.simulation.parallel import run_trials

_STOP_ZONES = (0.5, 0.4), (0.8, 0.7), (1.1, 1.0), (1.4, 1.3)  # m ahead and aside
_BEHIND = 0.0, 0.4  # m
_LIMIT_ZONES = (0.0, 2.0), (2.5, 1.0), (4.0, 1.0), (3.0, 0.6)  # radius in m, and speed in m/s
_ROUNDS = (32, 0.1), (8, 0.4), (3, 1.0)  # so many of the best run this share of the seeds


def _run(
    parameters: Parameters, files: Sequence[Path], monitor: CrowdMonitor, seed: int
) -> Outcome:
    return cross(parameters, crowd_for(files, seed), monitor, seed)


def _summary(runs: list[Outcome]) -> dict[str, Any]:
    return {
        "runs": len(runs),
        "failed": sum(run.collided or not run.arrived for run in runs),
        "moving_contacts": sum(run.measures["moving_contacts"] for run in runs),
        "arrived": sum(run.arrived for run in runs),
        "total_time": sum(run.time or TIME_LIMIT for run in runs),
    }


def tune(
    parameters: Parameters, files: Sequence[Path], seeds: range, progress: Progress
) -> list[dict[str, Any]]:
    """The finalists, the best first. Ties go to fewer contacts, and then to less time."""
    runs: dict[CrowdMonitor, list[Outcome]] = {
        CrowdMonitor(
            min_points=1,
            stop_ahead=ahead,
            stop_aside=aside,
            stop_behind=behind,
            limit_radius=radius,
            linear_limit=speed,
        ): []
        for (ahead, aside), behind, (radius, speed) in itertools.product(
            _STOP_ZONES, _BEHIND, _LIMIT_ZONES
        )
    }

    def rank(monitor: CrowdMonitor) -> list[float]:
        return [_summary(runs[monitor])[key] for key in ("failed", "moving_contacts", "total_time")]

    best = list(runs)
    for count, share in _ROUNDS:
        best = best[:count]
        new = seeds[len(runs[best[0]]) : round(share * len(seeds))]
        trials = [(parameters, files, monitor, seed) for monitor in best for seed in new]
        outcomes = run_trials(_run, trials, f"Trying {count} tunings", progress)
        for trial, outcome in zip(trials, outcomes, strict=True):
            runs[trial[2]].append(outcome)
        best.sort(key=rank)
    return [
        {"monitor": each.model_dump(exclude_defaults=True)} | _summary(runs[each]) for each in best
    ]
