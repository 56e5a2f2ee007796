"""Split-conformal thresholds."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers

# Keeps a product such as 100 * 0.99 from being rounded up to the next rank.
_ROUNDING = 1e-9


def samples_needed(risk: float) -> int:
    """The fewest scores that give a finite threshold."""
    return math.ceil(1.0 / risk - 1.0 - _ROUNDING)


def split_threshold(scores: Floats, risk: float) -> float:
    """The ceil((n + 1)(1 - risk))-th smallest of n scores, or infinity if there are too few.

    A new score that is exchangeable with these exceeds it with probability at most `risk`.
    """
    rank = math.ceil((len(scores) + 1) * (1.0 - risk) - _ROUNDING)
    if rank > len(scores):
        return math.inf
    return float(np.partition(scores, rank - 1)[rank - 1])


def leaf_thresholds(scores: Floats, leaves: Integers, leaf_count: int, risk: float) -> Floats:
    """One threshold for each leaf, from the scores that fell into it."""
    return np.array([split_threshold(scores[leaves == leaf], risk) for leaf in range(leaf_count)])
