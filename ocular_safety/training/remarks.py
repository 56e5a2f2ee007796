"""What `calibrate` and `coverage` say of leaves, logs and missing stops."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Bundle
from ocular_safety.dynamics.features import entry_features
from ocular_safety.logs.log import Log
from ocular_safety.training.splits import stops_needed

_USUAL_STOP = 5.0  # s that `drive` takes for one


def describe_leaf(bundle: Bundle, leaf: int, speeds: Floats) -> dict[str, Any]:
    """Its floor, and the speeds ahead that it holds on the model's grid of `speeds`."""
    features = entry_features(speeds, bundle.prototypes)
    leaves = bundle.partition.leaves(features.reshape(-1, features.shape[-1]))
    floors, bins, axes = np.nonzero(leaves.reshape(features.shape[:-1]) == leaf)
    if not floors.size:
        return {"leaf": leaf, "floor": "none", "speeds": ""}
    edges, bins = np.append(0.0, speeds[:, axes.min()]), bins[axes == axes.min()]
    span = f"{edges[bins.min()]:.2f} to {edges[bins.max() + 1]:.2f} m/s"
    names = list(bundle.manifest.floors)
    return {
        "leaf": leaf,
        "floor": ", ".join(names[floor] for floor in np.unique(floors)),
        "speeds": span + " sideways" * bool(axes.min()),
    }


def describe_skipped(skipped: Mapping[str, int]) -> list[str]:
    return [f"{count} stops were left out because {cause}" for cause, count in skipped.items()]


def notes_of(logs: Sequence[Log]) -> list[str]:
    return [f"{log.name}: {note}" for log in logs for note in log.notes]


def too_few_stops(
    logs: Sequence[Log], skipped: Mapping[str, int], risk: float, confidence: float
) -> str:
    causes = describe_skipped(skipped) or ["only a steady command and then a zero is a stop"]
    wanted = f"each floor needs {more_stops(stops_needed(risk, confidence))}"
    return "; ".join(["there are too few abrupt stops", wanted, *causes, *notes_of(logs)[:3]])


def minutes_for(stops: int) -> int:
    return math.ceil(stops * _USUAL_STOP / 60.0)


def more_stops(stops: int) -> str:
    return f"{stops} more (about {minutes_for(stops)} min of `ocular-safety drive`)"
