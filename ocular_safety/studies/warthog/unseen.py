"""Each terrain held out in turn. Settings are chosen by holding out each other terrain as well."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.conformal.threshold import split_threshold
from ocular_safety.progress import Progress, silent
from ocular_safety.studies.warthog.forecasts import Forecaster, Forecasts, thirds
from ocular_safety.studies.warthog.logs import TERRAINS, Run
from ocular_safety.studies.warthog.regions import Regions
from ocular_safety.studies.warthog.trackers import METHODS, RISK, track

FORGETTINGS = 0.01, 0.1  # 1/m
RATES = 0.03, 0.1, 0.3
_PRODUCT = "quantile tracking"


@dataclass(frozen=True)
class _Streams:
    """What the online methods start from, and what they then meet."""

    known: Forecasts
    runs: list[Forecasts]

    def regions(self, method: str | None, rate: float = 0.0) -> Regions:
        """Each run starts anew from the calibration. Without a method, it stays there."""
        scores = self.known.scores.ravel()
        threshold, parts = split_threshold(scores, RISK), []
        for run in self.runs:
            radii = threshold * run.std
            if method:
                radii *= track(METHODS[method](rate, scores / threshold), run.scores / threshold)
            parts.append(Regions(run.errors, radii))
        return Regions.joined(parts)


class _Fold:
    """Of the other terrains' steps, two thirds fit the model and one third calibrates it."""

    def __init__(self, runs: Sequence[Run], held_out: frozenset[str]) -> None:
        self._runs, self._training = runs, [run for run in runs if run.terrain not in held_out]
        self._forecaster = Forecaster(self._training, 0, 1)
        self._known = functools.cache(self._calibration)

    def streams(self, terrain: str, forgetting: float | None) -> _Streams:
        runs = [run for run in self._runs if run.terrain == terrain]
        met = [self._forecast(run, (0, 1, 2), forgetting) for run in runs]
        return _Streams(self._known(forgetting), met)

    def _calibration(self, forgetting: float | None) -> Forecasts:
        parts = [self._forecast(run, (2,), forgetting) for run in self._training]
        return Forecasts(np.vstack([p.errors for p in parts]), np.vstack([p.std for p in parts]))

    def _forecast(self, run: Run, parts: tuple[int, ...], forgetting: float | None) -> Forecasts:
        forecaster, steps = self._forecaster, thirds(run, *parts)
        if forgetting is None:
            return forecaster.fixed(run, steps, forecaster.fitted.numbers.mean(axis=0))
        return forecaster.adaptive(run, steps, forgetting)


def unseen_terrains(runs: Sequence[Run], progress: Progress = silent) -> dict[str, list[Any]]:
    fold = functools.cache(lambda held_out: _Fold(runs, held_out))
    rows, methods = [], []
    for terrain in progress(TERRAINS, "Holding out each terrain", len(TERRAINS)):
        trials = {
            forgetting: [
                fold(frozenset([terrain, other])).streams(other, forgetting)
                for other in TERRAINS
                if other != terrain
            ]
            for forgetting in FORGETTINGS
        }
        final = fold(frozenset([terrain]))
        streams = functools.cache(functools.partial(final.streams, terrain))
        for method in METHODS:
            losses = {
                (forgetting, rate): np.mean([s.regions(method, rate).loss for s in trials[forgetting]])
                for forgetting, rate in itertools.product(FORGETTINGS, RATES)
            }
            forgetting, rate = min(losses, key=losses.__getitem__)
            regions = streams(forgetting).regions(method, rate)
            row = {"terrain": terrain, "coverage": regions.coverage, "radius": regions.radius}
            methods.append(
                {**row, "method": method, "forgetting": forgetting, "rate": rate}
                | {"loss": regions.loss, "inner_loss": float(losses[forgetting, rate])}
                | {"unbounded": float(np.isinf(regions.radii).mean())}
            )
            if method == _PRODUCT:
                rows.append(row)
                for name, chosen in (("adaptation alone", forgetting), ("fixed", None)):
                    alone = streams(chosen).regions(None)
                    methods.append(
                        {"terrain": terrain, "coverage": alone.coverage, "radius": alone.radius}
                        | {"method": name, "loss": alone.loss}
                    )
    return {"rows": rows, "methods": methods}
