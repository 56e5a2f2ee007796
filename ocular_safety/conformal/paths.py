"""Regions that hold a whole predicted path at once.

    score = max over the steps of error / normaliser

With the conformal threshold q of that one score, every step lies within q * normaliser together,
with probability 1 - risk. A union bound would give each step risk / steps instead.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.threshold import split_threshold

_LEAST_NORMALISER = 1e-3  # m


def path_radii(fitting: Floats, calibration: Floats, risk: float) -> Floats:
    """Both are errors as [path][step...], of different paths. `fitting` gives the normalisers."""
    normalisers = np.maximum(np.quantile(fitting, 1.0 - risk, axis=0), _LEAST_NORMALISER)
    scores = (calibration / normalisers).reshape(len(calibration), -1).max(axis=1)
    radii: Floats = max(split_threshold(scores, risk), _LEAST_NORMALISER) * normalisers
    return radii
