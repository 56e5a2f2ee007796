"""Tells a scene that is unlike any calibrated one."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ocular_safety.arrays import Flags, Floats
from ocular_safety.conformal.checks import check_probability, finite_array
from ocular_safety.conformal.threshold import samples_needed, split_threshold
from ocular_safety.errors import InputError

# One footprint encodes a little differently from batch to batch, in float32. These keep such
# rounding from looking novel where all calibrated scenes are identical.
_CONSTANT_SPREAD = 1e-3
_SAME_SCENE = 1e-3


@dataclass(frozen=True)
class NoveltyDetector:
    """An encoding z is familiar if min_i |(z - references[i]) / spread| is at most `threshold`."""

    references: Floats
    spread: Floats
    threshold: float

    def __post_init__(self) -> None:
        finite_array("the novelty references", self.references, (None, None))
        finite_array("the novelty spread", self.spread, (self.references.shape[1],))
        if not self.references.size or (self.spread <= 0).any() or not self.threshold >= 0:
            raise InputError("a novelty detector needs references, a spread and a threshold")

    @functools.cached_property
    def _neighbours(self) -> KDTree:
        return KDTree(self.references / self.spread)

    def distances(self, encodings: Floats) -> Floats:
        """How far each row lies from the nearest reference; infinity if it is not finite."""
        if encodings.shape[1:] != self.spread.shape:
            raise InputError(f"encodings must have {len(self.spread)} columns")
        distances = np.full(len(encodings), math.inf)
        finite = np.isfinite(encodings).all(axis=1)
        distances[finite] = self._neighbours.query(encodings[finite] / self.spread)[0]
        return distances

    def familiar(self, encodings: Floats) -> Flags:
        return self.distances(encodings) <= self.threshold


def fit_novelty(
    encodings: Floats, held_out: Floats, false_alarm: float = 0.01, max_references: int = 512
) -> NoveltyDetector:
    """Takes references from `encodings`, and the threshold from other scenes, `held_out`.

    A scene exchangeable with those is called unfamiliar with probability at most `false_alarm`.
    """
    check_probability("false_alarm", false_alarm)
    encodings = finite_array("encodings", encodings, (None, None))
    held_out = finite_array("held-out encodings", held_out, (None, encodings.shape[1]))
    needed = samples_needed(false_alarm)
    if not len(encodings) or len(held_out) < needed:
        raise InputError(
            f"a false-alarm level of {false_alarm} needs reference scenes and {needed} held-out "
            f"ones, not {len(encodings)} and {len(held_out)}"
        )
    spread = encodings.std(axis=0)
    spread[spread <= _CONSTANT_SPREAD * np.abs(encodings).max(axis=0)] = 1.0
    references = encodings[_far_apart(encodings / spread, max_references)]
    detector = NoveltyDetector(references, spread, math.inf)
    threshold = split_threshold(detector.distances(held_out), false_alarm)
    return replace(detector, threshold=max(threshold, _SAME_SCENE))


def _far_apart(points: Floats, count: int) -> list[int]:
    """Rows chosen farthest first, which keeps the rare scenes that a random choice would lose."""
    chosen = [0]
    gaps = np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < count and gaps.max() > _SAME_SCENE:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen
