"""Split-conformal thresholds, also for scores from one correlated trajectory."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr

from ocular_safety.arrays import Floats, Integers

# Keeps a product such as 100 * 0.99 from being rounded up to the next rank.
_ROUNDING = 1e-9


def samples_needed(risk: float, confidence: float = 0.0) -> int:
    """The fewest independent scores that give a finite threshold."""
    confident = math.log1p(-confidence) / math.log1p(-risk)
    return math.ceil(max(1.0 / risk - 1.0 - _ROUNDING, confident))


def split_threshold(
    scores: Floats, risk: float, block_length: float = 1, confidence: float = 0.0
) -> float:
    """The ceil((n + 1)(1 - risk))-th smallest of n scores, or infinity if there are too few.

    A new score that is exchangeable with these exceeds it with probability at most `risk`, on
    average over calibrations. With a `confidence`, that share of calibrations keeps to the risk.

    As in Single Trajectory Conformal Prediction, n is the number of blocks, and all the scores
    give the empirical risk. The binomial tail stands for the looser bound of Hoeffding.
    """
    blocks = int(len(scores) / block_length)
    misses = blocks - math.ceil((blocks + 1) * (1.0 - risk) - _ROUNDING)
    if confidence:
        misses = int((bdtr(np.arange(misses + 1), blocks, risk) <= 1.0 - confidence).sum()) - 1
    if misses < 0:
        return math.inf
    index = len(scores) - 1 - int(misses * block_length)
    return float(np.partition(scores, index)[index])


def leaf_thresholds(
    scores: Floats,
    leaves: Integers,
    leaf_count: int,
    risk: float,
    block_lengths: Sequence[float] = (),
    confidence: float = 0.0,
) -> Floats:
    """One threshold for each leaf, from the scores that fell into it."""
    return np.array(
        [
            split_threshold(scores[leaves == leaf], risk, length, confidence)
            for leaf, length in enumerate(block_lengths or [1] * leaf_count)
        ]
    )
