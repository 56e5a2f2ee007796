"""Weighs a stop's two errors alike, so that neither inflates the envelope for the other."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.dynamics.numbers import SPREAD
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.records.motion import Stop
from ocular_safety.robots.planar.stops import stop_score

_LEAST_STOPS, _TAIL = 100, 0.99  # fewer stops do not show that tail
_ROUNDS, _LARGEST_STEP = 4, 2.0


def balanced(
    draft: Bundle, model: DynamicsModel, fitting: Sequence[Sequence[MeasuredStop]]
) -> Bundle:
    """Scales the built-in model's spread on each floor until both errors have the same tail."""
    prototypes, robot = draft.prototypes.copy(), draft.ground_robot
    spreads = prototypes[:, draft.appearance_size + SPREAD]
    for _ in range(_ROUNDS):
        both = compact(model, draft.manifest, prototypes)
        ignored = np.full_like(both.spread, math.inf)
        for floor, own in enumerate(fitting):
            if len(own) < _LEAST_STOPS:
                continue
            stops = [Stop(stop.velocity, stop.path, floor, prototypes[floor]) for stop in own]
            along, across = (
                np.quantile([stop_score(stop, robot, one, floor)[0] for stop in stops], _TAIL)
                for one in (replace(both, drift=ignored), replace(both, spread=ignored))
            )
            ratio = np.clip(along / max(across, 1e-9), 1.0 / _LARGEST_STEP, _LARGEST_STEP)
            spreads[floor] += math.log(ratio)
        spreads.clip(draft.prior.low[SPREAD], draft.prior.high[SPREAD], out=spreads)
    return replace(draft, prototypes=prototypes)
