"""The features on which stops are partitioned: axis, share of the top speed, and encoding."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import MOTION_FEATURES


def entry_features(speeds: Floats, encodings: Floats) -> Floats:
    """[stretch][speed][axis][feature], so that scoring and the filter agree on every leaf."""
    features = np.empty(
        (len(encodings), *speeds.shape, MOTION_FEATURES + encodings.shape[1]), np.float32
    )
    features[..., 0] = np.arange(speeds.shape[1])
    features[..., 1] = speeds / speeds[-1]
    features[..., MOTION_FEATURES:] = encodings[:, None, None, :]
    return features
