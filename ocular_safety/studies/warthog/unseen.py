"""Each terrain held out in turn. Settings are chosen by holding out each other terrain as well."""

import functools
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.conformal.threshold import leaf_thresholds
from ocular_safety.progress import Progress, silent
from ocular_safety.studies.warthog.corrections import corrected
from ocular_safety.studies.warthog.forecasts import PREDICTED_ROWS, Forecaster, Forecasts, thirds
from ocular_safety.studies.warthog.logs import TERRAINS, Run
from ocular_safety.studies.warthog.regions import Regions
from ocular_safety.studies.warthog.trackers import METHODS, RISK, track
from ocular_safety.training.partition import fit_partition

FORGETTINGS = 0.01, 0.1  # 1/m
ROUGHNESSES = 1.0, 3.0
RATES = 0.03, 0.1, 0.3
LEAF_COUNTS = 1, 3, 6
_SETTINGS = "forgetting", "roughness", "rate", "leaves"
_REPORTED = "terrain", "coverage", "radius"
_PRODUCT = "quantile tracking"


@dataclass(frozen=True)
class Streams:
    """What the online methods start from, and what they then meet."""

    known: Forecasts
    runs: list[Forecasts]

    def regions(self, method: str | None, rate: float = 0.0, most_leaves: int = 1) -> Regions:
        """Leaves part predictions by the command's age. Each run starts anew from the calibration.

        Every other step shapes the tree, and the rest give its thresholds. Several leaves share
        one more tracker, since new ground moves them all.
        """
        shaping, scores = self.known.scores[::2].ravel(), self.known.scores[1::2].ravel()
        ages = np.resize(PREDICTED_ROWS, (len(shaping), 1)).astype(np.float32)
        tree = fit_partition(ages, shaping, len(shaping) // (most_leaves + 1) + 1)
        by_age, leaf_count = tree.leaves(ages[: len(PREDICTED_ROWS)]), tree.leaf_count
        thresholds = leaf_thresholds(scores, np.resize(by_age, len(scores)), leaf_count, RISK)
        known, parts = (self.known.scores / thresholds[by_age]).ravel(), []
        for run in self.runs:
            leaves = np.broadcast_to(by_age, run.std.shape)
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
        self._runs, self._seen = runs, {run.terrain for run in runs} - set(held_out)
        self.forecaster = Forecaster([run for run in runs if run.terrain in self._seen], 0, 1)
        self._forecast = functools.cache(self._uncorrected)

    def streams(self, terrain: str, forgetting: float | None, roughness: float | None) -> Streams:
        """Without `forgetting` nothing adapts, and without `roughness` nothing is corrected."""

        def forecasts(terrains: Collection[str], *parts: int) -> Iterator[Forecasts]:
            for index, run in enumerate(self._runs):
                if run.terrain in terrains:
                    own, steps = self._forecast(index, parts, forgetting), thirds(run, *parts)
                    yield own if roughness is None else corrected(run, steps, own, roughness)

        known = list(forecasts(self._seen, 2))
        joined = Forecasts(np.vstack([p.errors for p in known]), np.vstack([p.std for p in known]))
        return Streams(joined, list(forecasts([terrain], 0, 1, 2)))

    def _uncorrected(self, run: int, parts: tuple[int, ...], forgetting: float | None) -> Forecasts:
        forecaster, given = self.forecaster, (self._runs[run], thirds(self._runs[run], *parts))
        if forgetting is None:
            return forecaster.fixed(*given, forecaster.fitted.numbers.mean(axis=0))
        return forecaster.adaptive(*given, forgetting)


def unseen_terrains(
    runs: Sequence[Run], compare: bool = False, progress: Progress = silent
) -> list[dict[str, Any]]:
    """`compare` adds each online method on one leaf, and what is left without each part."""
    fold, rows = functools.cache(lambda *held_out: Fold(runs, held_out)), []

    @functools.cache
    def streams(terrain: str, outer: str, *settings: float | None) -> Streams:
        return fold(*sorted({terrain, outer})).streams(terrain, *settings)

    def chosen(
        outer: str, method: str, roughnesses: Sequence[float | None], leaf_counts: Sequence[int]
    ) -> dict[str, Any]:
        def regions(terrain: str, settings: tuple[float, float | None, float, int]) -> Regions:
            return streams(terrain, outer, *settings[:2]).regions(method, *settings[2:])

        best = min(
            itertools.product(FORGETTINGS, roughnesses, RATES, leaf_counts),
            key=lambda each: sum(regions(other, each).loss for other in TERRAINS if other != outer),
        )
        return _row(outer, method, regions(outer, best)) | dict(zip(_SETTINGS, best, strict=True))

    for terrain in progress(TERRAINS, "Holding out each terrain", len(TERRAINS)):
        rows.append(chosen(terrain, _PRODUCT, ROUGHNESSES, LEAF_COUNTS) | {"method": "all"})
        if compare:
            rows += [chosen(terrain, method, ROUGHNESSES, [1]) for method in METHODS]
            plain = chosen(terrain, _PRODUCT, [None], LEAF_COUNTS)
            rows.append(plain | {"method": "no correction"})
            for name, forgetting in (("adaptation alone", plain["forgetting"]), ("fixed", None)):
                offline = streams(terrain, terrain, forgetting, None).regions(None)
                rows.append(_row(terrain, name, offline))
    return rows if compare else [{key: row[key] for key in _REPORTED} for row in rows]


def _row(terrain: str, method: str, regions: Regions) -> dict[str, Any]:
    figures = {"coverage": regions.coverage, "radius": regions.radius, "loss": regions.loss}
    return {"terrain": terrain, "method": method, **figures}
