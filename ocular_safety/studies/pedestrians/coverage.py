"""Whole-path coverage on a scene that the calibration never saw."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.online import OnlineScale
from ocular_safety.conformal.threshold import samples_needed, split_threshold
from ocular_safety.errors import InputError
from ocular_safety.records.tracks import FUTURE_STEPS, PAST_STEPS
from ocular_safety.records.walks import Walk

Predictor = Callable[[Floats], Floats]

RISK = 0.1
_DECAY = 0.6  # the online rate falls as this power of the forecasts so far
_PRIOR = 20  # forecasts that the other scenes' mean error counts as
_LEAST_ERROR = 1e-3  # m
_AHEAD = np.arange(1, FUTURE_STEPS + 1)


@dataclass(frozen=True)
class Errors:
    """One row for each forecast whose whole horizon was recorded, in the order of their making."""

    steps: Integers
    distances: Floats  # [forecast][step], m


def history(walk: Walk, step: int) -> Floats:
    """Up to and with `step`. A young walk is taken to have come at its first velocity."""
    samples, positions = np.arange(1 - PAST_STEPS, 1) + step - walk.first, walk.positions
    before = np.outer(np.minimum(samples, 0), positions[1] - positions[0])
    known: Floats = positions[np.maximum(samples, 0)] + before
    return known


def forecast_errors(walks: Sequence[Walk], predict: Predictor) -> Errors:
    present = defaultdict(list)
    for number, walk in enumerate(walks):
        for step in range(walk.first + 1, walk.end):
            present[step].append(number)
    rows = []
    for step, numbers in sorted(present.items()):
        paths = predict(np.array([history(walks[number], step) for number in numbers]))
        for number, path in zip(numbers, paths, strict=True):
            truth = walks[number].positions[step + 1 - walks[number].first :][:FUTURE_STEPS]
            if len(truth) == FUTURE_STEPS:
                rows.append((step, *np.hypot(*(truth - path).T)))
    table = np.reshape(rows, (-1, 1 + FUTURE_STEPS))
    return Errors(table[:, 0].astype(int), table[:, 1:])


def online_scales(steps: Integers, ratios: Floats, risk: float, delay: int) -> Floats:
    """The scale that each forecast gets. Its ratio of error to radius is known `delay` steps on."""
    online = OnlineScale(risk, least=0.01)
    scales: list[float] = []
    waiting: deque[tuple[int, float, float]] = deque()
    for step, ratio in zip(steps.tolist(), ratios.tolist(), strict=True):
        online.rate = (len(scales) + 1) ** -_DECAY
        while waiting and waiting[0][0] + delay <= step:
            online.update(*waiting.popleft()[1:])
        waiting.append((step, ratio, online.scale))
        scales.append(online.scale)
    return np.array(scales)


def normalisers(scene: Errors, prior: Floats) -> Floats:
    """For each forecast and step, the mean of the errors at that step that were known by then."""
    known = np.searchsorted(scene.steps, scene.steps[:, None] - _AHEAD, side="right")
    totals = np.cumsum(np.vstack([_PRIOR * prior, scene.distances]), axis=0)
    means: Floats = np.take_along_axis(totals, known, axis=0) / (_PRIOR + known)
    return np.maximum(means, _LEAST_ERROR)


def regions(scene: Errors, others: Sequence[Errors]) -> dict[str, Floats]:
    """Radii as [forecast][step]: ours, the same with nothing online, and a union bound's."""
    distances = np.vstack([other.distances for other in others])
    if len(distances) < samples_needed(RISK / FUTURE_STEPS):
        raise InputError(f"the other scenes have too few paths of {FUTURE_STEPS + 2} steps")
    prior = np.maximum(distances.mean(axis=0), _LEAST_ERROR)
    ratios = np.vstack([other.distances / normalisers(other, prior) for other in others])
    own = normalisers(scene, prior)

    def threshold(scores: Floats, risk: float) -> float:
        return max(split_threshold(scores, risk), _LEAST_ERROR)

    whole = own * threshold(ratios.max(axis=1), RISK)
    scales = online_scales(scene.steps, (scene.distances / whole).max(axis=1), RISK, FUTURE_STEPS)
    union = own * [threshold(each, RISK / FUTURE_STEPS) for each in ratios.T]
    union_scales = [
        online_scales(scene.steps, each, RISK / FUTURE_STEPS, ahead)
        for ahead, each in zip(_AHEAD.tolist(), (scene.distances / union).T, strict=True)
    ]
    return {
        "": scales[:, None] * whole,
        "fixed_": prior * threshold((distances / prior).max(axis=1), RISK),
        "union_": np.transpose(union_scales) * union,
    }


def leave_one_out(scenes: Mapping[str, Sequence[Walk]], predict: Predictor) -> list[dict[str, Any]]:
    """A radius is the mean over all steps and forecasts."""
    if len(scenes) < 2:
        raise InputError("holding a scene out needs at least two of them")
    errors = {name: forecast_errors(walks, predict) for name, walks in scenes.items()}
    rows = []
    for name, scene in errors.items():
        if not len(scene.steps):
            raise InputError(f"{name} has nobody in view for {FUTURE_STEPS + 2} steps in a row")
        others = [other for other in errors.values() if other is not scene]
        row: dict[str, Any] = {"scene": name, "paths": len(scene.steps)}
        for prefix, radii in regions(scene, others).items():
            row[f"{prefix}coverage"] = float((scene.distances <= radii).all(axis=1).mean())
            row[f"{prefix}radius"] = float(radii.mean())
        rows.append(row)
    return rows
