"""The excess cost of each method, against the number of experiments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.progress import Progress
from ocular_safety.simulation.parallel import run_trials
from ocular_safety.studies.randomization.descent import STEPS, randomized_gain
from ocular_safety.studies.randomization.robust import MODELS, robust_gain
from ocular_safety.studies.randomization.system import TRUE_MODEL, cost, estimate, optimal_gain

METHODS = {"CE": "certainty equivalence", "DR": "domain randomization", "RC": "robust control"}
UNSTABLE = 1e6  # the excess cost of a gain that does not stabilise the system, or of no gain
QUICK = (10, 25, 50, 100, 200), 500  # the numbers of experiments, and of seeds
FULL = (5, 10, 15, 25, 35, 45, 50, 75, 100, 150, 200), 1000

_LEAST_COST = cost(optimal_gain(TRUE_MODEL))


@dataclass(frozen=True)
class Result:
    method: str
    experiments: int
    excess_costs: Floats  # one a seed

    def quantile(self, share: float) -> float:
        """One of the costs themselves, never a mean of a stable and an unstable one."""
        return float(np.quantile(self.excess_costs, share, method="inverted_cdf"))

    @property
    def stable_share(self) -> float:
        return float(np.mean(self.excess_costs < UNSTABLE))


def trial(experiments: int, seed: int) -> list[float]:
    """All the methods start from the same data."""
    random = np.random.default_rng([seed, experiments])
    found = estimate(experiments, random)
    certain = optimal_gain(found.model)
    randomized = randomized_gain(certain, found.sample(STEPS, random))
    gains = certain, randomized, robust_gain(found.sample(MODELS, random, by_volume=True))
    return [UNSTABLE if gain is None else min(cost(gain) - _LEAST_COST, UNSTABLE) for gain in gains]


def compare(counts: Sequence[int], seeds: range, progress: Progress) -> list[Result]:
    arguments = [(experiments, seed) for experiments in counts for seed in seeds]
    costs = np.reshape(
        run_trials(trial, arguments, "Designing", progress), (len(counts), len(seeds), -1)
    )
    return [
        Result(method, experiments, costs[row, :, column])
        for column, method in enumerate(METHODS)
        for row, experiments in enumerate(counts)
    ]
