"""The confidence ellipsoid of a fit, and draws from it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from ocular_safety.arrays import Floats


@dataclass(frozen=True)
class Ellipsoid:
    """(x - centre)' covariance^-1 (x - centre) <= the chi-squared quantile at `confidence`.

    A value of no variance stays at the centre.
    """

    centre: Floats
    covariance: Floats
    confidence: float = 0.95

    def draw(self, random: np.random.Generator, count: int) -> Floats:
        """[count][value], evenly over its volume."""
        is_free = np.diag(self.covariance) > 0.0
        size = int(is_free.sum())
        variances, axes = np.linalg.eigh(self.covariance[np.ix_(is_free, is_free)])
        points = random.standard_normal((count, size))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        points *= random.random((count, 1)) ** (1.0 / size)
        radii = np.sqrt(chdtri(size, 1.0 - self.confidence) * np.maximum(variances, 0.0))
        draws = np.tile(self.centre, (count, 1))
        draws[:, is_free] += (points * radii) @ axes.T
        return draws
