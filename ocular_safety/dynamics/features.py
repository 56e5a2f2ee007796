"""The features on which stops are partitioned: axis, share of the top speed, and encoding."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import CompactModel


def entry_features(model: CompactModel, encodings: Floats) -> Floats:
    """[stretch][speed][axis][feature], so that scoring and the filter agree on every leaf."""
    stretches, speeds, axes = model.braking.shape
    features = np.empty((stretches, speeds, axes, 2 + encodings.shape[1]), np.float32)
    features[..., 0] = np.arange(axes)
    features[..., 1] = model.speeds / model.speeds[-1]
    features[..., 2:] = encodings[:, None, None, :]
    return features
