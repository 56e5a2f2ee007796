"""Other ways from scores to a threshold. Each may raise the conformal one, and never lowers it."""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from scipy.special import bdtr

from ocular_safety.arrays import Floats
from ocular_safety.conformal.threshold import split_threshold
from ocular_safety.plugins import load_plugin

RiskMeasure = Callable[[Floats, float], float]

_SCENARIO_DOUBT = 0.05

conformal = split_threshold


def gaussian(scores: Floats, risk: float) -> float:
    """The 1 - risk quantile of a normal distribution with the scores' mean and spread."""
    return float(scores.mean() + NormalDist().inv_cdf(1.0 - risk) * scores.std())


def cvar(scores: Floats, risk: float) -> float:
    """The mean of the worst share `risk` of the scores."""
    tail = risk * len(scores)
    weights = np.clip(tail - np.arange(len(scores)), 0.0, 1.0)
    return float(weights @ np.sort(scores)[::-1] / tail)


def wasserstein(scores: Floats, risk: float) -> float:
    """The greatest CVaR within one standard error of the scores, in earth mover's distance."""
    return cvar(scores, risk) + float(scores.std()) / math.sqrt(len(scores)) / risk


def scenario(scores: Floats, risk: float) -> float:
    """The largest score left after discarding as many as 95 % confidence in `risk` allows."""
    spared = np.count_nonzero(bdtr(np.arange(len(scores)), len(scores), risk) <= _SCENARIO_DOUBT)
    return float(np.sort(scores)[-spared]) if spared else math.inf


def risk_measure(name: str) -> RiskMeasure:
    """A function of this module, or any other as `module:name`."""
    full_name = name if ":" in name else f"{__name__}:{name}"
    measure: RiskMeasure = load_plugin("risk_measure", full_name, Callable)  # type: ignore[arg-type]
    return measure


def tightened(threshold: float, scores: Floats, risk: float, measure: RiskMeasure) -> float:
    """`max` keeps the threshold if the measure gives NaN."""
    return max(threshold, measure(scores, risk)) if threshold < math.inf else threshold
