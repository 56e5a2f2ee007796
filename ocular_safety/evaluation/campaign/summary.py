"""A campaign's runs, gathered into rows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.stats import binomtest

from ocular_safety.conformal.risk_measures import cvar
from ocular_safety.evaluation.campaign.campaign import Results
from ocular_safety.evaluation.campaign.runner import Outcome

CONFIDENCE = 0.95
TAIL = 0.05  # the share of runs that a CVaR averages


def interval(count: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's, for a rate."""
    low, high = binomtest(count, total).proportion_ci(CONFIDENCE)
    return float(low), float(high)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _groups(results: Results) -> list[tuple[dict[str, Any], dict[int, Outcome]]]:
    groups: dict[tuple[str, str, bool], dict[int, Outcome]] = defaultdict(dict)
    for trial, outcome in results:
        groups[trial.suite, trial.filter, trial.within_promise][trial.seed] = outcome
    names = "suite", "filter", "within_promise"
    return [(dict(zip(names, key, strict=True)), runs) for key, runs in groups.items()]


def rows(results: Results) -> list[dict[str, Any]]:
    """`mean_time` is that of the runs that arrived."""
    return [
        names
        | {
            "runs": len(runs),
            "collisions": sum(run.collided for run in runs.values()),
            "arrived": sum(run.arrived for run in runs.values()),
            "mean_time": mean(run.time for run in runs.values() if run.arrived),
        }
        for names, runs in _groups(results)
    ]


def details(results: Results) -> list[dict[str, Any]]:
    """`rows`, with the tails and the mean of each measure that is a number."""
    detailed = []
    for row, (_, runs) in zip(rows(results), _groups(results), strict=True):
        impacts = [run.impact_speed for run in runs.values()]
        numbers = defaultdict(list)
        for run in runs.values():
            for name, value in run.measures.items():
                if isinstance(value, int | float):
                    numbers[name].append(value)
        # Some runners measure no impact, and a zero would read as a harmless touch.
        is_measured = any(impacts) or not row["collisions"]
        tails = {
            "collision_interval": interval(row["collisions"], row["runs"]),
            "worst_impact": max(impacts) if is_measured else None,
            "impact_cvar": cvar(np.array(impacts), TAIL) if is_measured else None,
            "collided_seeds": [seed for seed, run in runs.items() if run.collided],
            "means": {name: mean(values) for name, values in numbers.items()},
        }
        detailed.append(row | tails)
    return detailed
