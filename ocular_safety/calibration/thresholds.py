"""Each leaf's threshold, from the bundle's stops and those seen since."""

import functools
import math

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.leaf import Leaf
from ocular_safety.calibration.scoring import Scored
from ocular_safety.conformal.risk_measures import risk_measure, tightened
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.records.knowledge import Calibration


class Thresholds:
    def __init__(self, bundle: Bundle, risk: float, measure: str = "conformal") -> None:
        self._bundle, self._risk, self._measure = bundle, risk, risk_measure(measure)
        stops, count = bundle.stops, bundle.partition.leaf_count
        self._scores = [stops.scores[stops.leaves == leaf] for leaf in range(count)]
        self._calibrated = functools.cache(self._at_risk)
        self.leaves = [
            Leaf(*pair, risk) for pair in zip(self._scores, self._calibrated(risk), strict=True)
        ]
        self._top_speeds = np.zeros((count, len(bundle.manifest.robot.braking)))
        np.maximum.at(self._top_speeds, (stops.leaves, stops.axes), stops.speeds)

    def add(self, scored: Scored) -> None:
        leaf = int(self._bundle.partition.leaves(scored.features[None])[0])
        self.leaves[leaf].add(scored.score, scored.speed)

    def calibration(self, now: float, share: float = 1.0) -> Calibration:
        """For a share of the risk. A leaf with too few stops for that keeps its threshold, so that
        the filter's fallback knows of it, and says by its count that it falls short.
        """
        tree, risk = self._bundle.partition, share * self._risk
        thresholds, counts = [], []
        for leaf, calibrated in zip(self.leaves, self._calibrated(risk), strict=True):
            is_enough = calibrated < math.inf
            thresholds.append(leaf.in_service(calibrated) if is_enough else leaf.threshold)
            counts.append(leaf.count if is_enough else min(leaf.count, samples_needed(risk) - 1))
        return Calibration(
            now,
            self._bundle.id,
            risk,
            tree.feature,
            tree.split,
            tree.left,
            tree.right,
            np.array(thresholds),
            np.array(counts),
            self._top_speeds,
            np.flatnonzero([leaf.is_shifted for leaf in self.leaves]),
        )

    def _at_risk(self, risk: float) -> list[float]:
        pairs = zip(self._bundle.thresholds(risk).tolist(), self._scores, strict=True)
        return [tightened(threshold, scores, risk, self._measure) for threshold, scores in pairs]
