"""Whether the stops of new logs keep to a bundle's thresholds."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import beta

from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.scoring import Scored
from ocular_safety.dynamics.compact import speed_grid
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.logs.log import UNNAMED_FLOOR, Log
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.training.leaves import leaves_of
from ocular_safety.training.remarks import describe_leaf, describe_skipped, notes_of
from ocular_safety.training.splits import block_length
from ocular_safety.training.stop_scores import score_stops, stops_in

BROKEN, UNCALIBRATED = "broken", "not calibrated"
_TAIL = 0.025  # on each side of an interval


def check_coverage(
    bundle: Bundle, logs: Sequence[Log], parameters: Parameters, progress: Progress
) -> dict[str, Any]:
    fair = [log for log in logs if log.is_exchangeable]
    stops, skipped = stops_in(fair, parameters.robot, progress)
    by_floor: dict[int, list[MeasuredStop]] = defaultdict(list)
    for stop in stops:
        by_floor[_floor_of(stop, bundle)].append(stop)
    if not by_floor:
        raise InputError("; ".join(["the logs hold no abrupt stop", *describe_skipped(skipped)]))
    axes, features = len(parameters.robot.braking), bundle.prototypes.shape[1]
    model = DynamicsModel(bundle.dynamics_model, axes, features)
    scored: list[Scored] = []
    for floor, own in by_floor.items():
        scored += score_stops(bundle, model, floor, own)
    scores, leaves = np.array([stop.score for stop in scored]), leaves_of(scored, bundle.partition)
    thresholds, speeds = bundle.thresholds(parameters.risk), speed_grid(bundle.manifest)
    rows = [
        describe_leaf(bundle, leaf, speeds)
        | judge(scores[leaves == leaf], thresholds[leaf], parameters.risk)
        for leaf in np.unique(leaves).tolist()
    ]
    return {
        "risk": parameters.risk,
        "holds": holds(rows),
        "rows": rows,
        "skipped": dict(skipped),
        "notes": notes_of(logs) + _reused(fair, bundle),
    }


def holds(rows: Sequence[dict[str, Any]]) -> bool:
    """Stops that met no threshold show nothing, so some row must have had one."""
    verdicts = {row["verdict"] for row in rows}
    return BROKEN not in verdicts and verdicts != {UNCALIBRATED}


def _reused(logs: Sequence[Log], bundle: Bundle) -> list[str]:
    return [
        f"{log.name}: the bundle was made from a log of that name, and only new logs test it"
        for log in logs
        if log.name in bundle.manifest.logs
    ]


def _floor_of(stop: MeasuredStop, bundle: Bundle) -> int:
    floors = bundle.manifest.floors
    if stop.label is not None:
        return list(floors.values()).index(stop.label)
    names, name = [each.lower() for each in floors], stop.log.floor_at(stop.time).lower()
    if name == UNNAMED_FLOOR and len(names) == 1:
        return 0
    if name not in names:
        known = ", ".join(floors)
        if name == UNNAMED_FLOOR:
            raise InputError(f"{stop.log.name}: name its floor as FLOOR=PATH, from {known}")
        raise InputError(f"{stop.log.name}: the bundle has no floor {name!r}, only {known}")
    return names.index(name)


def judge(scores: Any, threshold: float, risk: float) -> dict[str, Any]:
    """By a Clopper-Pearson interval on the effective number of stops."""
    row: dict[str, Any] = {"stops": len(scores), "effective_stops": len(scores)}
    if math.isinf(threshold):
        return row | dict.fromkeys(("coverage", "least", "most")) | {"verdict": UNCALIBRATED}
    count, share = max(len(scores) // block_length(scores), 1), float(np.mean(scores <= threshold))
    inside, outside = count * share, count * (1.0 - share)
    least = float(beta.ppf(_TAIL, inside, outside + 1.0)) if inside else 0.0
    most = float(beta.ppf(1.0 - _TAIL, inside + 1.0, outside)) if outside else 1.0
    verdict = BROKEN if most < 1.0 - risk else "shown" if least >= 1.0 - risk else "consistent"
    found = {"effective_stops": count, "coverage": share, "least": least, "most": most}
    return row | found | {"verdict": verdict}
