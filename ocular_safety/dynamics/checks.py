"""What a `Dynamics` must satisfy before any node relies on it."""

import math

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.records.knowledge import MAX_GRID_SIZE, MAX_SPEEDS, MAX_STRETCHES, Dynamics

LARGEST = 1e9  # far above any real value, and low enough that no product overflows
_BRAKING_RANGE = 0.001, 1000.0
_LEAST_CELL = 0.01  # m


def check_dynamics(dynamics: Dynamics, axes: int) -> None:
    model, context = dynamics.model, dynamics.context
    shape = len(context.familiar), len(model.speeds), axes
    parts = model.braking, model.lag, model.spread, model.drift
    if not (
        1 <= shape[0] == len(context.encodings) <= MAX_STRETCHES
        and 1 <= shape[1] <= MAX_SPEEDS
        and model.speeds.shape == shape[1:]
        and all(part.shape == shape for part in parts)
        and len(context.cells) <= MAX_GRID_SIZE
    ):
        raise InputError("the dynamics has the wrong shape")
    values = np.concatenate([model.speeds[None], *parts])
    # NaN fails every one of these.
    if not (
        0.0 <= values.min() <= values.max() <= LARGEST
        and _BRAKING_RANGE[0] <= model.braking.min() <= model.braking.max() <= _BRAKING_RANGE[1]
        and model.speeds[0].min() > 0.0
        and (model.speeds[1:] > model.speeds[:-1]).all()
        and np.isfinite(context.encodings).all()
        and math.isfinite(sum(context.grid_pose))
        and _LEAST_CELL <= context.cell_size <= LARGEST
    ):
        raise InputError("the dynamics holds an impossible value")
