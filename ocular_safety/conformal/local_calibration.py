"""A calibrated linear Gaussian model: how much to scale its covariance, given what is seen.

scale = threshold^2 / chi2(state size, 1 - risk), with the conformal threshold of the leaf that
(velocity, action, encoding) falls into. See Marques and Berenson, arXiv 2605.13028.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.conformal.checks import finite_array
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.linear_gaussian import LinearGaussian
from ocular_safety.conformal.novelty import NoveltyDetector
from ocular_safety.conformal.partition import Partition
from ocular_safety.errors import InputError


@dataclass(frozen=True)
class Scenes:
    """Encoded observations, one a row."""

    encodings: Floats
    familiar: Flags

    def take(self, rows: Integers) -> "Scenes":
        return Scenes(self.encodings.take(rows, axis=0), self.familiar.take(rows))


@dataclass(frozen=True)
class Uncertainty:
    """One entry a query. Where `familiar` or `enough_samples` is false, the worst leaf answered."""

    scale: Floats
    leaf: Integers
    familiar: Flags
    enough_samples: Flags
    noise: Floats

    @property
    def covariance(self) -> Floats:
        """(queries, state size, state size): the calibrated covariance of each next state."""
        return self.scale[:, None, None] * self.noise


def tree_features(encodings: Floats, velocities: Floats, actions: Floats, norms: bool) -> Floats:
    """With `norms`, one split can tell fast from slow, or hard from gentle, in every direction."""
    motion = [velocities, actions]
    lengths = [np.sqrt(np.einsum("ij,ij->i", part, part)) for part in motion] if norms else []
    return np.column_stack([*motion, *lengths, encodings])


@dataclass(frozen=True)
class LocalCalibration:
    """What `training.local_calibration.calibrate` returns. It needs no training library to run."""

    model: LinearGaussian
    risk: float
    partition: Partition
    thresholds: Floats  # of the Mahalanobis distance; infinite in a leaf with too few samples
    velocity_size: int
    encoding_size: int
    norms: bool
    encoder: Encoder | None
    novelty: NoveltyDetector | None

    @property
    def worst_leaf(self) -> int:
        return int(np.where(np.isfinite(self.thresholds), self.thresholds, -1.0).argmax())

    def query(
        self, observations: ArrayLike | None, velocities: ArrayLike, actions: ArrayLike
    ) -> Uncertainty:
        """The uncertainty of one step for each row, with observations as they were calibrated."""
        velocities = finite_array("velocities", velocities, (None, self.velocity_size))
        count = len(velocities)
        actions = finite_array("actions", actions, (count, self.model.action_size))
        if (observations is None) != (self.encoding_size == 0):
            had = "with" if self.encoding_size else "without"
            raise InputError(f"the model was calibrated {had} observations, so query it {had} them")
        scenes = self.encode(np.empty((count, 0)) if observations is None else observations)
        if len(scenes.familiar) != count:
            raise InputError(f"there are {len(scenes.familiar)} observations for {count} actions")
        return self.query_encoded(scenes, velocities, actions)

    def encode(self, observations: ArrayLike) -> Scenes:
        """The costly half of a query, which a planner does once for each place."""
        if self.encoder is None:
            encodings = finite_array("observations", observations, (None, self.encoding_size))
        else:
            encodings = self.encoder.encode(observations)
        if self.novelty is None:
            return Scenes(encodings, np.ones(len(encodings), dtype=bool))
        return Scenes(encodings, self.novelty.familiar(encodings))

    def query_encoded(self, scenes: Scenes, velocities: Floats, actions: Floats) -> Uncertainty:
        """The cheap half of a query. It trusts its arguments."""
        features = tree_features(scenes.encodings, velocities, actions, self.norms)
        leaves = self.partition.leaves(features)
        enough_samples = np.isfinite(self.thresholds)[leaves]
        leaves = np.where(scenes.familiar & enough_samples, leaves, self.worst_leaf)
        scales = (self.thresholds / self.model.region_radius(self.risk)) ** 2
        return Uncertainty(
            scales[leaves], leaves, scenes.familiar, enough_samples, self.model.noise
        )
