"""Each leaf's threshold, from the bundle's stops and those seen since."""

from collections import deque

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.scoring import Scored
from ocular_safety.conformal.threshold import leaf_thresholds
from ocular_safety.records.knowledge import Calibration

_LIVE_STOPS = 2000


class Thresholds:
    """Stops seen in service may raise a threshold, and never lower it."""

    def __init__(self, bundle: Bundle, risk: float) -> None:
        self._bundle, self._risk = bundle, risk
        stops, leaves = bundle.stops, bundle.partition.leaf_count
        self._stored = leaf_thresholds(stops.scores, stops.leaves, leaves, risk)
        self._thresholds, self._counts = self._stored, np.bincount(stops.leaves, minlength=leaves)
        self._top_speeds = np.zeros((leaves, len(bundle.manifest.robot.braking)))
        np.maximum.at(self._top_speeds, (stops.leaves, stops.axes), stops.speeds)
        self._live: deque[tuple[float, int]] = deque(maxlen=_LIVE_STOPS)

    def add(self, scored: Scored) -> None:
        if not np.isfinite(scored.score):  # one would void its leaf's threshold for good
            return
        partition, stops = self._bundle.partition, self._bundle.stops
        self._live.append((scored.score, int(partition.leaves(scored.features[None])[0])))
        scores = np.append(stops.scores, [score for score, _ in self._live])
        leaves = np.append(stops.leaves, [leaf for _, leaf in self._live])
        pooled = leaf_thresholds(scores, leaves, partition.leaf_count, self._risk)
        self._thresholds = np.maximum(self._stored, pooled)
        self._counts = np.bincount(leaves, minlength=partition.leaf_count)

    def calibration(self, now: float) -> Calibration:
        tree = self._bundle.partition
        return Calibration(
            now,
            self._bundle.id,
            self._risk,
            tree.feature,
            tree.split,
            tree.left,
            tree.right,
            self._thresholds,
            self._counts,
            self._top_speeds,
        )
