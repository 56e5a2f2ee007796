"""Measures the stops in logs, and scores them by a bundle as its nodes would."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.calibration.scoring import Scored, score_stop
from ocular_safety.context.encoding import StretchEncoder
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.logs.log import Log
from ocular_safety.logs.measured_stops import MeasuredStop, measure_stops
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.progress import Progress, silent
from ocular_safety.records.motion import Stop
from ocular_safety.training.vision.looks import footprints_of

_FEW_LOGS = 20  # each of which gets a progress bar


def stops_in(
    logs: Sequence[Log], robot: RobotParameters, progress: Progress
) -> tuple[list[MeasuredStop], Counter[str]]:
    """And why the others could not be measured."""
    skipped: Counter[str] = Counter()
    each, whole = (progress, silent) if len(logs) <= _FEW_LOGS else (silent, progress)
    found = [
        stop
        for log in whole(logs, "Measuring the stops", len(logs))
        for stop in measure_stops(log, robot, skipped, each)
    ]
    return found, skipped


def score_stops(
    bundle: Bundle, model: DynamicsModel, floor: int, stops: Sequence[MeasuredStop]
) -> list[Scored]:
    if not stops:
        return []
    encodings = np.repeat(bundle.prototypes[floor, None], len(stops), axis=0)
    if bundle.has_camera and stops[0].label is not None:
        encoder, labels = StretchEncoder(bundle), list(bundle.manifest.floors.values())
        for row, footprint in enumerate(footprints_of(stops, labels)):
            encodings[row] = encoder.encode({1 + floor: footprint})[0][1 + floor]
    used = encodings[:, model.ignored_features :]
    _, first, rows = np.unique(used, axis=0, return_index=True, return_inverse=True)
    compacted = compact(model, bundle.manifest, encodings[first])
    return [
        score_stop(
            Stop(stop.velocity, stop.path, row, encoding),
            bundle.ground_robot,
            compacted,
            np.broadcast_to(encoding, (len(first), len(encoding))),
            stop.error,
        )
        for stop, row, encoding in zip(stops, rows.ravel().tolist(), encodings, strict=True)
    ]
