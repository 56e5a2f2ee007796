"""What a calibration found, and what it still lacks."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.scoring import Scored
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.filter.table import fold
from ocular_safety.logs.log import Log
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.records.knowledge import CompactModel, Context, Dynamics
from ocular_safety.records.motion import BrakingTable, Doubt
from ocular_safety.training.directions import narrow_directions
from ocular_safety.training.model.fit import Errors, FittedModel
from ocular_safety.training.remarks import (
    describe_leaf,
    describe_skipped,
    minutes_for,
    more_stops,
    notes_of,
)
from ocular_safety.training.splits import LEAST_FITTING


@dataclass(frozen=True)
class FloorStops:
    name: str
    fitting: list[MeasuredStop]
    scoring: list[MeasuredStop]
    scores: list[Scored]


@dataclass(frozen=True)
class Findings:
    bundle: Bundle
    model: DynamicsModel
    risk: float
    floors: list[FloorStops]
    logs: Sequence[Log]
    skipped: Counter[str]
    fitted: FittedModel | None  # unless the model is the user's
    errors: Errors | None  # on stops that it was not fitted to

    @cached_property
    def compacted(self) -> CompactModel:
        return compact(self.model, self.bundle.manifest, self.bundle.prototypes)

    @cached_property
    def dynamics(self) -> Dynamics:
        """As the slow nodes would send it, with a stretch for each floor and no ground seen."""
        bundle, familiar = self.bundle, np.ones(len(self.floors), bool)
        cells, origin = np.zeros((0, 0), np.uint8), (0.0, 0.0, 0.0)
        context = Context(0.0, "", bundle.id, origin, 1.0, cells, bundle.prototypes, familiar)
        return Dynamics(context, bundle.id, self.compacted)

    @cached_property
    def table(self) -> BrakingTable:
        """What the filter will rely on, under the conformal risk measure."""
        calibration = Thresholds(self.bundle, self.risk).calibration(0.0)
        return fold(self.dynamics, calibration, self.bundle.manifest.robot)[0]

    def check(self) -> None:
        if np.isinf(self.bundle.thresholds(self.risk)).all():
            raise InputError("; ".join([*self.advice, *describe_skipped(self.skipped)]))

    @property
    def advice(self) -> list[str]:
        lines, top = [], self.bundle.manifest.robot.max_velocity[0]
        for row in self.floor_rows:
            if lacking := row["more_stops"]:
                line = f"{row['floor']} has {row['stops']} stops, and needs {more_stops(lacking)}"
                if (block := row["block_length"]) > 1:
                    line += f", as its stops are so alike that every {block:.3g} count as one"
                lines.append(line)
            elif (speed := row["calibrated_speed"]) < top:
                lines.append(
                    f"{row['floor']} falls back above {speed:.2f} m/s, and needs stops from up to "
                    f"{top:g} m/s"
                )
        return lines

    @cached_property
    def leaf_rows(self) -> list[dict[str, Any]]:
        bundle, rows = self.bundle, []
        for leaf, threshold in enumerate(bundle.thresholds(self.risk).tolist()):
            is_own, length = bundle.stops.leaves == leaf, bundle.manifest.block_lengths[leaf]
            rows.append(
                {
                    **describe_leaf(bundle, leaf, self.compacted.speeds),
                    "stops": int(is_own.sum()),
                    "block_length": length,
                    "effective_stops": int(is_own.sum() / length),
                    "threshold": threshold if math.isfinite(threshold) else None,
                }
            )
        return rows

    @cached_property
    def floor_rows(self) -> list[dict[str, Any]]:
        manifest, table, rows = self.bundle.manifest, self.table, []
        needed, speeds = samples_needed(self.risk, manifest.confidence), table.speeds[:, 0]
        for index, floor in enumerate(self.floors):
            leaves = [row for row in self.leaf_rows if row["floor"] == floor.name]
            lacking = (math.ceil(needed * row["block_length"]) - row["stops"] for row in leaves)
            more = sum(max(each, 0) for each in lacking)
            if more:  # some would go to the fit
                more += LEAST_FITTING - min(len(floor.fitting), LEAST_FITTING)
                more = more if max(row["block_length"] for row in leaves) == 1 else int(1.25 * more)
            is_known = np.cumprod(table.doubt[index, :, 0] == Doubt.NONE)
            estimates = self.fitted.tasks[index] if self.fitted else {}
            rows.append(
                {
                    "floor": floor.name,
                    "stops": len(floor.fitting) + len(floor.scoring),
                    "scored_stops": len(floor.scoring),
                    "block_length": max((row["block_length"] for row in leaves), default=1),
                    "more_stops": more,
                    "more_minutes": minutes_for(more),
                    "calibrated_speed": float((speeds * is_known).max()),
                    "braking": float(table.braking[index, -1, 0]),
                    "drift": float(table.drift[index, -1, 0]),
                    "stopping_distance": float(stop_lengths(table, index)[-1]),
                    "estimates": {name: asdict(each) for name, each in estimates.items()},
                }
            )
        return rows

    def summary(self) -> dict[str, Any]:
        stops = [stop for floor in self.floors for stop in (*floor.fitting, *floor.scoring)]
        shared, errors = self.fitted.shared if self.fitted else {}, self.errors
        return {
            "risk": self.risk,
            "confidence": self.bundle.manifest.confidence or None,
            "latency": self.bundle.manifest.latency,
            "minutes": sum(log.duration for log in self.logs) / 60.0,
            "sources": dict(Counter(stop.source for stop in stops)),
            "skipped": dict(self.skipped),
            "floors": self.floor_rows,
            "leaves": self.leaf_rows,
            "estimates": {name: asdict(each) for name, each in shared.items()},
            "step_errors": errors and {name: rms.tolist() for name, rms in asdict(errors).items()},
            "advice": self.advice,
            "notes": notes_of(self.logs) + narrow_directions(stops),
        }


def stop_lengths(stops: BrakingTable | CompactModel, stretch: int) -> Floats:
    """Ahead, from each of its speeds."""
    speeds, lag, braking = (
        stops.speeds[:, 0],
        stops.lag[stretch, :, 0],
        stops.braking[stretch, :, 0],
    )
    return np.asarray(speeds * lag + speeds**2 / (2.0 * braking))
