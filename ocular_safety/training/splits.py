"""Divides the stops of one long log, and counts how many of them are as good as independent."""

import math

import numpy as np
from scipy.signal import correlate
from scipy.stats import rankdata

from ocular_safety.arrays import Flags, Floats
from ocular_safety.conformal.threshold import samples_needed

LEAST_FITTING = 12
_AMPLE_FITTING, _FITTING_SHARE = 32, 0.2
_RESERVE = 1.5  # times the scores needed, which leaves enough if neighbours correlate by a third
_RUN = 4  # successive stops that go to the same side
_SIGNIFICANT = 2.58  # standard errors, which independent scores pass once in 200 times


def stops_needed(risk: float, confidence: float = 0.0) -> int:
    """On one floor, if their scores are independent."""
    return LEAST_FITTING + samples_needed(risk, confidence)


def choose_fitting(count: int, needed: int) -> Flags:
    """Which of a floor's successive stops fit the model and the partition, sparing `needed`.

    The choice never looks at a stop, so the others stay exchangeable with later ones.
    """
    ample = max(_AMPLE_FITTING, int(_FITTING_SHARE * count))
    size = max(LEAST_FITTING, min(count - math.ceil(_RESERVE * needed), ample))
    runs = np.random.default_rng(0).permutation(count // _RUN + 1)[np.arange(count) // _RUN]
    return np.isin(np.arange(count), np.argsort(runs, kind="stable")[:size])


def block_length(scores: Floats) -> int:
    """The integrated autocorrelation time of successive scores, in stops.

    It gives the variance of a share of misses, which a confidence or an interval needs.
    """
    return math.ceil(1.0 + 2.0 * float(_correlations(scores).sum()))


def run_length(scores: Floats) -> float:
    """How many successive scores count as one, for a risk that is kept on average.

    It takes all correlation for scores that repeat, high ones as much as any. Runs of mean length
    m leave n / m distinct scores, and correlate neighbours by 1 - 1 / m. The sum covers a slower
    dependence than neighbours show.
    """
    correlations = _correlations(scores)
    return max(1.0 / (1.0 - float(correlations[:1].sum())), 1.0 + float(correlations.sum()))


def _correlations(scores: Floats) -> Floats:
    """Of the ranks, from lag 1 up to the first that chance explains: an estimate, and no proof."""
    ranks = rankdata(scores) - (len(scores) + 1) / 2.0
    if not ranks.any():
        return np.zeros(0)
    correlations: Floats = correlate(ranks, ranks)[len(ranks) :] / (ranks @ ranks)
    return correlations[: np.cumprod(correlations > _SIGNIFICANT / math.sqrt(len(ranks))).sum()]
