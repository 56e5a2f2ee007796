"""Folds a compact model and its calibration into the table that a command looks up."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.partition import Partition
from ocular_safety.dynamics.features import entry_features
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import RobotParameters
from ocular_safety.records.knowledge import (
    MAX_GRID_SIZE,
    MAX_SPEEDS,
    MAX_STRETCHES,
    Calibration,
    Dynamics,
)
from ocular_safety.records.motion import BrakingTable, Doubt

_MAX_LAG = 5.0  # s
_BRAKING_RANGE = 0.001, 1000.0
_REACH = 0.9  # an entry needs a scored stop from at least this share of its speed


@dataclass(frozen=True)
class Worst:
    """On each axis, the worse of the robot's parameters and all that has been learned."""

    braking: Floats
    lag: Floats
    drift: Floats

    @classmethod
    def declared(cls, robot: RobotParameters) -> "Worst":
        braking = np.array(robot.braking)
        return cls(braking, np.full_like(braking, robot.latency), np.zeros_like(braking))

    def table(self) -> BrakingTable:
        return BrakingTable(
            speeds=np.full((1, len(self.braking)), np.inf),
            braking=self.braking[None, None],
            lag=self.lag[None, None],
            drift=self.drift[None, None],
            doubt=np.full((1, 1, len(self.braking)), Doubt.UNSEEN),
        )


def fold(
    dynamics: Dynamics, calibration: Calibration, robot: RobotParameters
) -> tuple[BrakingTable, Worst]:
    """Stretches each stop by 1 + threshold * spread, and widens it by threshold * drift."""
    _check(dynamics, calibration, len(robot.braking))
    model, context = dynamics.model, dynamics.context
    partition = Partition(
        calibration.feature, calibration.split, calibration.left, calibration.right
    )
    if not partition.leaf_count == len(calibration.thresholds) == len(calibration.top_speeds):
        raise InputError("the calibration needs one threshold for each leaf")
    features = entry_features(model.speeds, context.encodings)
    shape = model.braking.shape
    leaves = partition.leaves(features.reshape(-1, features.shape[-1])).reshape(shape)
    thresholds = calibration.thresholds[leaves]
    is_scored = calibration.top_speeds[leaves, np.arange(shape[2])] >= _REACH * model.speeds

    doubt = np.where(np.isfinite(thresholds) & is_scored, Doubt.NONE, Doubt.FEW_STOPS)
    doubt[~context.familiar] = Doubt.UNFAMILIAR
    known = doubt == Doubt.NONE
    thresholds = np.where(np.isfinite(thresholds) & is_scored, thresholds, 0.0)
    stretch = 1.0 + thresholds * model.spread
    braking = model.braking / stretch
    lag = np.maximum(model.lag * stretch, robot.latency)
    drift = thresholds * model.drift

    declared = Worst.declared(robot)
    # Lengthening needs no calibration, so every entry counts here, however thin its data.
    worst = Worst(
        np.minimum(declared.braking, braking.min(axis=(0, 1))),
        np.maximum(declared.lag, lag.max(axis=(0, 1))),
        drift.max(axis=(0, 1)),
    )
    if worst.lag.max() > _MAX_LAG:
        raise InputError(f"the calibrated lag is over {_MAX_LAG:g} s")

    def entries(learned: Floats, otherwise: Floats) -> Floats:
        unseen = np.broadcast_to(otherwise, (1, *shape[1:]))
        return np.concatenate([np.where(known, learned, otherwise), unseen])

    table = BrakingTable(
        speeds=model.speeds,
        braking=entries(braking, worst.braking),
        lag=entries(lag, worst.lag),
        drift=entries(drift, worst.drift),
        doubt=np.concatenate([doubt, np.full((1, *shape[1:]), Doubt.UNSEEN)]),
    )
    return table, worst


def _check(dynamics: Dynamics, calibration: Calibration, axes: int) -> None:
    model, context = dynamics.model, dynamics.context
    if not dynamics.bundle == context.bundle == calibration.bundle:
        raise InputError("context, dynamics and calibration name different bundles")
    shape = len(context.familiar), len(model.speeds), axes
    parts = model.braking, model.lag, model.spread, model.drift
    if not (
        1 <= shape[0] == len(context.encodings) <= MAX_STRETCHES
        and 1 <= shape[1] <= MAX_SPEEDS
        and model.speeds.shape == shape[1:]
        and all(part.shape == shape for part in parts)
        and calibration.top_speeds.shape[1:] == (axes,)
        and len(context.cells) <= MAX_GRID_SIZE
    ):
        raise InputError("the dynamics or the calibration has the wrong shape")
    if not (
        all(((part >= 0.0) & (part < np.inf)).all() for part in parts)
        and ((model.braking >= _BRAKING_RANGE[0]) & (model.braking <= _BRAKING_RANGE[1])).all()
        and (np.diff(model.speeds, axis=0, prepend=0.0) > 0.0).all()
        and np.isfinite([*context.grid_pose, context.cell_size, *context.encodings.flat]).all()
        and context.cell_size >= 0.01
        and (calibration.thresholds >= 0.0).all()
    ):
        raise InputError("the dynamics or the calibration holds an impossible value")
