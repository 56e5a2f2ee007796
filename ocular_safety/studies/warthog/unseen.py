"""Each terrain held out in turn. Settings are chosen by holding out each other terrain as well."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.conformal.threshold import leaf_thresholds
from ocular_safety.progress import Progress, silent
from ocular_safety.studies.warthog.forecasts import Forecaster, Forecasts, thirds
from ocular_safety.studies.warthog.logs import TERRAINS, Run
from ocular_safety.studies.warthog.regions import Regions
from ocular_safety.studies.warthog.trackers import METHODS, RISK, track

FORGETTINGS = 0.01, 0.1  # 1/m
RATES = 0.03, 0.1, 0.3
LEAF_COUNTS = 1, 3, 6
_REPORTED = "terrain", "coverage", "radius"
_PRODUCT = "quantile tracking"


@dataclass(frozen=True)
class Streams:
    """What the online methods start from, and what they then meet."""

    known: Forecasts
    runs: list[Forecasts]

    def regions(self, method: str | None, rate: float = 0.0, leaf_count: int = 1) -> Regions:
        """Leaves part predictions by the model's std. Each run starts anew from the calibration.

        Several leaves share one more tracker, since new ground moves them all.
        """
        scores, std = self.known.scores.ravel(), self.known.std.ravel()
        edges = np.quantile(std, np.arange(1, leaf_count) / leaf_count)
        thresholds = leaf_thresholds(scores, np.searchsorted(edges, std), leaf_count, RISK)
        known, parts = scores / thresholds[np.searchsorted(edges, std)], []
        for run in self.runs:
            leaves = np.searchsorted(edges, run.std)
            radii = thresholds[leaves] * run.std
            if method:
                shared = [METHODS[method](rate, known)] * (leaf_count > 1)
                trackers = [[METHODS[method](rate, known), *shared] for _ in thresholds]
                radii *= track(np.abs(run.errors) / radii, leaves, trackers)
            parts.append(Regions(run.errors, radii))
        return Regions.joined(parts)


class Fold:
    """Of the other terrains' steps, two thirds fit the model and one third calibrates it."""

    def __init__(self, runs: Sequence[Run], held_out: Sequence[str]) -> None:
        self._runs, self._training = runs, [run for run in runs if run.terrain not in held_out]
        self.forecaster = Forecaster(self._training, 0, 1)
        self._known = functools.cache(self._calibration)

    def streams(self, terrain: str, forgetting: float | None) -> Streams:
        runs = [run for run in self._runs if run.terrain == terrain]
        met = [self._forecast(run, (0, 1, 2), forgetting) for run in runs]
        return Streams(self._known(forgetting), met)

    def _calibration(self, forgetting: float | None) -> Forecasts:
        parts = [self._forecast(run, (2,), forgetting) for run in self._training]
        return Forecasts(np.vstack([p.errors for p in parts]), np.vstack([p.std for p in parts]))

    def _forecast(self, run: Run, parts: tuple[int, ...], forgetting: float | None) -> Forecasts:
        forecaster, steps = self.forecaster, thirds(run, *parts)
        if forgetting is None:
            return forecaster.fixed(run, steps, forecaster.fitted.numbers.mean(axis=0))
        return forecaster.adaptive(run, steps, forgetting)


def unseen_terrains(
    runs: Sequence[Run], compare: bool = False, progress: Progress = silent
) -> list[dict[str, Any]]:
    """`compare` adds each online method on one leaf, and what is left without one."""
    fold, rows = functools.cache(lambda *held_out: Fold(runs, held_out)), []

    @functools.cache
    def streams(terrain: str, forgetting: float | None, *also_held_out: str) -> Streams:
        return fold(*sorted([terrain, *also_held_out])).streams(terrain, forgetting)

    def chosen(terrain: str, method: str, leaf_counts: Sequence[int]) -> dict[str, Any]:
        def loss(settings: tuple[float, float, int]) -> float:
            inner = (streams(other, settings[0], terrain) for other in TERRAINS if other != terrain)
            return sum(each.regions(method, *settings[1:]).loss for each in inner)

        forgetting, rate, count = min(itertools.product(FORGETTINGS, RATES, leaf_counts), key=loss)
        regions = streams(terrain, forgetting).regions(method, rate, count)
        settings = {"forgetting": forgetting, "rate": rate, "leaves": count}
        return _row(terrain, method, regions) | settings

    for terrain in progress(TERRAINS, "Holding out each terrain", len(TERRAINS)):
        rows.append(full := chosen(terrain, _PRODUCT, LEAF_COUNTS) | {"method": "all"})
        if compare:
            rows += [chosen(terrain, method, [1]) for method in METHODS]
            for name, forgetting in (("adaptation alone", full["forgetting"]), ("fixed", None)):
                rows.append(_row(terrain, name, streams(terrain, forgetting).regions(None)))
    return rows if compare else [{key: row[key] for key in _REPORTED} for row in rows]


def _row(terrain: str, method: str, regions: Regions) -> dict[str, Any]:
    figures = {"coverage": regions.coverage, "radius": regions.radius, "loss": regions.loss}
    return {"terrain": terrain, "method": method, **figures}
