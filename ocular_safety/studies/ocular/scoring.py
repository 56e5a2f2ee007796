"""Coverage and volume of prediction regions, in closed form.

A true next state is Gaussian with the model's covariance, about a mean that lies a Mahalanobis
distance b from the model's. Its squared score is then noncentral chi-squared with parameter b^2.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import ncx2

from ocular_safety.arrays import Flags, Floats
from ocular_safety.conformal.local_calibration import Scenes
from ocular_safety.errors import InputError
from ocular_safety.studies.ocular.dynamics import MODEL, RISK
from ocular_safety.studies.ocular.methods import Scaler
from ocular_safety.studies.ocular.recording import Log, Queries

_BARE_REGION = MODEL.region_radius(RISK) ** 2


@dataclass(frozen=True)
class Accuracy:
    """Mean coverage, and median volume over the oracle's. ID is ordinary floor, OOD slippery."""

    coverage_id: float
    coverage_ood: float
    volume_id: float
    volume_ood: float
    unfamiliar: float  # the share of transitions whose scene the method called unfamiliar


def coverages(scales: Floats, biases: Floats) -> Floats:
    """The probability that each region holds its next state."""
    return np.asarray(ncx2.cdf(scales * _BARE_REGION, MODEL.state_size, biases**2))


def relative_volumes(scales: Floats, biases: Floats) -> Floats:
    """Over the volume of the oracle, which takes the smallest scale that reaches the target."""
    oracle = ncx2.ppf(1 - RISK, MODEL.state_size, biases**2) / _BARE_REGION
    return np.asarray((scales / oracle) ** (MODEL.state_size / 2))


@dataclass(frozen=True)
class HeldOut:
    """Test transitions, with the truth that no method sees."""

    log: Log
    true_means: Floats
    slippery: Flags

    def scenes(self, scaler: Scaler) -> Scenes:
        return scaler.encode(self.log.sights).take(self.log.queries.place)

    def accuracy(self, scaler: Scaler) -> Accuracy:
        queries, scenes = self.log.queries, self.scenes(scaler)
        scales = _checked(scaler.scales(scenes, queries), queries)
        biases = MODEL.scores(queries.states, queries.actions, self.true_means)
        coverage, volume = coverages(scales, biases), relative_volumes(scales, biases)
        return Accuracy(
            coverage_id=float(coverage[~self.slippery].mean()),
            coverage_ood=float(coverage[self.slippery].mean()),
            volume_id=float(np.median(volume[~self.slippery])),
            volume_ood=float(np.median(volume[self.slippery])),
            unfamiliar=float(np.mean(~scenes.familiar)),
        )


def _checked(scales: Floats, queries: Queries) -> Floats:
    if np.shape(scales) != queries.place.shape or not (np.isfinite(scales) & (scales > 0)).all():
        raise InputError("a method must give one finite, positive scale for each query")
    return scales
