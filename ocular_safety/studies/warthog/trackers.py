"""Online conformal methods on a stream of scores whose outcomes come late.

The product's quantile tracking stands beside the two that it was chosen over: adaptive conformal
inference (Gibbs and Candès), and conformal PID (Angelopoulos, Candès and Tibshirani).
"""

import bisect
import math
from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.online import OnlineScale
from ocular_safety.studies.warthog.forecasts import DELAY

RISK = 0.1


class Tracker(Protocol):
    @property
    def scale(self) -> float: ...

    def update(self, ratio: float, scale_used: float) -> object: ...


def quantile_tracking(rate: float, known: Floats) -> Tracker:
    # It may relax below the calibration, since covering too much counts as a miss of the target.
    return OnlineScale(RISK, rate, least=0.01)


class AdaptiveInference:
    """Moves the level at which it takes a quantile of all scores so far."""

    def __init__(self, rate: float, known: Floats) -> None:
        self._rate, self._level, self._ratios = rate / 10.0, RISK, sorted(known.tolist())

    @property
    def scale(self) -> float:
        rank = math.ceil((len(self._ratios) + 1) * (1.0 - self._level))
        return math.inf if rank > len(self._ratios) else float(self._ratios[max(rank, 1) - 1])

    def update(self, ratio: float, scale_used: float) -> None:
        self._level += self._rate * (RISK - (ratio > scale_used))
        bisect.insort(self._ratios, ratio)


class ConformalPid:
    """Steps by the range of recent scores, and adds a saturating integral. It has no forecaster."""

    def __init__(self, rate: float, known: Floats) -> None:
        self._rate, self._recent = rate / 10.0, deque(known.tolist(), maxlen=100)
        self.scale = self._tracked = 1.0
        self._excess, self._count = 0.0, 1

    def update(self, ratio: float, scale_used: float) -> None:
        error = (ratio > scale_used) - RISK
        self._recent.append(ratio)
        self._tracked += self._rate * (max(self._recent) - min(self._recent)) * error
        self._excess, self._count = self._excess + error, self._count + 1
        angle = self._excess * math.log(self._count) / self._count
        self.scale = max(self._tracked + math.tan(min(max(angle, -1.5), 1.5)), 0.0)


METHODS = {"quantile tracking": quantile_tracking, "ACI": AdaptiveInference, "PID": ConformalPid}


def track(ratios: Floats, leaves: Integers, trackers: Sequence[Sequence[Tracker]]) -> Floats:
    """The scale at each prediction [step][prediction], from the outcomes known by then.

    It is the product of its leaf's trackers, and leaves may share one.
    """
    scales = np.empty_like(ratios)
    for ratio, leaf, used in zip(ratios.tolist(), leaves.tolist(), scales, strict=True):
        for now in range(len(ratio) + DELAY):
            for tracker in trackers[leaf[now - DELAY]] if now >= DELAY else ():
                tracker.update(ratio[now - DELAY], float(used[now - DELAY]))
            if now < len(ratio):
                used[now] = math.prod(tracker.scale for tracker in trackers[leaf[now]])
    return scales
