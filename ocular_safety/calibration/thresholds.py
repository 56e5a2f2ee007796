"""Each leaf's threshold, from the bundle's stops and those seen since."""

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.leaf import Leaf
from ocular_safety.calibration.scoring import Scored
from ocular_safety.conformal.risk_measures import tightened
from ocular_safety.records.knowledge import Calibration


class Thresholds:
    def __init__(self, bundle: Bundle, risk: float, measure: str = "conformal") -> None:
        self._bundle, self._risk = bundle, risk
        stops, count = bundle.stops, bundle.partition.leaf_count
        self.leaves: list[Leaf] = []
        for leaf, threshold in enumerate(bundle.thresholds(risk)):
            scores = stops.scores[stops.leaves == leaf]
            self.leaves.append(Leaf(scores, tightened(threshold, scores, risk, measure), risk))
        self._top_speeds = np.zeros((count, len(bundle.manifest.robot.braking)))
        np.maximum.at(self._top_speeds, (stops.leaves, stops.axes), stops.speeds)

    def add(self, scored: Scored) -> None:
        leaf = int(self._bundle.partition.leaves(scored.features[None])[0])
        self.leaves[leaf].add(scored.score, scored.speed)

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
            np.array([leaf.threshold for leaf in self.leaves]),
            np.array([leaf.count for leaf in self.leaves]),
            self._top_speeds,
            np.flatnonzero([leaf.is_shifted for leaf in self.leaves]),
        )
