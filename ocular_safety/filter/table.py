"""Folds a compact model and its calibration into the table that a command looks up."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.partition import Partition
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.dynamics.checks import LARGEST, check_dynamics
from ocular_safety.dynamics.features import entry_features
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import RobotLimits
from ocular_safety.records.knowledge import Calibration, Dynamics
from ocular_safety.records.motion import BrakingTable, Doubt

_MAX_LAG = 5.0  # s
_LEAST_RISK = 1e-9
SCORED_SHARE = 0.9  # an entry needs a scored stop from at least this share of its speed


@dataclass(frozen=True)
class Worst:
    """The worst stop on each axis."""

    braking: Floats
    lag: Floats
    drift: Floats

    @classmethod
    def declared(cls, robot: RobotLimits) -> "Worst":
        braking = np.array(robot.braking)
        return cls(braking, np.full_like(braking, robot.latency), np.zeros_like(braking))

    def or_worse(self, other: "Worst | None") -> "Worst":
        if other is None:
            return self
        braking = np.minimum(self.braking, other.braking)
        return Worst(braking, np.maximum(self.lag, other.lag), np.maximum(self.drift, other.drift))

    def table(self) -> BrakingTable:
        return BrakingTable(
            speeds=np.full((1, len(self.braking)), np.inf),
            braking=self.braking[None, None],
            lag=self.lag[None, None],
            drift=self.drift[None, None],
            doubt=np.full((1, 1, len(self.braking)), Doubt.UNSEEN),
        )


def fold(
    dynamics: Dynamics, calibration: Calibration, robot: RobotLimits
) -> tuple[BrakingTable, Worst]:
    """Stretches each stop by 1 + threshold * spread, and widens it by threshold * drift.

    Also returns the worst that was learned.
    """
    _check(dynamics, calibration, len(robot.braking))
    model, context = dynamics.model, dynamics.context
    partition = Partition(
        calibration.feature, calibration.split, calibration.left, calibration.right
    )
    by_leaf = calibration.thresholds, calibration.counts, calibration.top_speeds
    if any(len(values) != partition.leaf_count for values in by_leaf):
        raise InputError("the calibration needs one threshold for each leaf")
    features = entry_features(model.speeds, context.encodings)
    shape = model.braking.shape
    leaves = partition.leaves(features.reshape(-1, features.shape[-1])).reshape(shape)
    thresholds = calibration.thresholds[leaves]
    is_scored = calibration.top_speeds[leaves, np.arange(shape[2])] >= SCORED_SHARE * model.speeds

    is_scored &= np.isfinite(thresholds)
    doubt = np.full((shape[0] + 1, *shape[1:]), Doubt.UNSEEN.value)
    is_enough = is_scored & (calibration.counts[leaves] >= samples_needed(calibration.risk))
    doubt[:-1] = np.where(is_enough, Doubt.NONE.value, Doubt.FEW_STOPS.value)
    for leaf in calibration.shifted:
        doubt[:-1][leaves == leaf] = Doubt.SHIFTED.value
    doubt[:-1][~context.familiar] = Doubt.UNFAMILIAR.value
    known = doubt[:-1] == Doubt.NONE.value
    thresholds = np.where(is_scored, thresholds, 0.0)
    stretch = 1.0 + thresholds * model.spread
    braking = model.braking / stretch
    lag = model.lag * stretch
    drift = thresholds * model.drift

    # Lengthening needs no calibration, so every entry counts here, however thin its data.
    learned = Worst(braking.min(axis=(0, 1)), lag.max(axis=(0, 1)), drift.max(axis=(0, 1)))
    worst = Worst.declared(robot).or_worse(learned)
    if worst.lag.max() > _MAX_LAG:
        raise InputError(f"the calibrated lag is over {_MAX_LAG:g} s")

    def entries(calibrated: Floats, otherwise: Floats) -> Floats:
        values = np.empty((shape[0] + 1, *shape[1:]))
        values[:] = otherwise
        np.copyto(values[:-1], calibrated, where=known)
        return values

    table = BrakingTable(
        speeds=model.speeds,
        braking=entries(braking, worst.braking),
        lag=entries(np.maximum(lag, robot.latency), worst.lag),
        drift=entries(drift, worst.drift),
        doubt=doubt,
        stretch=entries(stretch, np.ones(shape[2])),
    )
    return table, learned


def _check(dynamics: Dynamics, calibration: Calibration, axes: int) -> None:
    if not dynamics.bundle == dynamics.context.bundle == calibration.bundle:
        raise InputError("context, dynamics and calibration name different bundles")
    check_dynamics(dynamics, axes)
    if calibration.top_speeds.shape[1:] != (axes,):
        raise InputError("the calibration has the wrong shape")
    if not _LEAST_RISK <= calibration.risk < 1.0:
        raise InputError("the calibration holds an impossible risk")
    thresholds = calibration.thresholds
    if not ((thresholds >= 0.0) & (thresholds <= LARGEST) | (thresholds == np.inf)).all():
        raise InputError("the calibration holds an impossible threshold")
