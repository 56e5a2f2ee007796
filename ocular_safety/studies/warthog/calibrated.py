"""Held-out steps of terrains that the model was fitted and calibrated on. Nothing adapts."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ocular_safety.conformal.threshold import split_threshold
from ocular_safety.progress import Progress, silent
from ocular_safety.studies.warthog.forecasts import PREDICTED_ROWS, Forecaster, Forecasts, thirds
from ocular_safety.studies.warthog.logs import AHEAD, TERRAINS, Run
from ocular_safety.studies.warthog.regions import Regions
from ocular_safety.studies.warthog.trackers import RISK


def calibrated_terrains(runs: Sequence[Run], progress: Progress = silent) -> list[dict[str, Any]]:
    """Thirds of the steps fit, calibrate and test, in all six orders. Each terrain is a leaf."""
    ours: dict[str, list[Regions]] = {terrain: [] for terrain in TERRAINS}
    theirs: dict[str, list[Regions]] = {terrain: [] for terrain in TERRAINS}
    for fitting in progress(range(3), "Testing on held-out steps", 3):
        forecaster, others = Forecaster(runs, fitting), sorted({0, 1, 2} - {fitting})
        for terrain in TERRAINS:
            own = [
                (run, numbers)
                for run, numbers in zip(runs, forecaster.fitted.numbers, strict=True)
                if run.terrain == terrain
            ]
            model = [[forecaster.fixed(r, thirds(r, part), n) for r, n in own] for part in others]
            gain = [[_kinematic(run, fitting, part) for run, _ in own] for part in others]
            ours[terrain] += itertools.starmap(_regions, itertools.permutations(model))
            theirs[terrain] += itertools.starmap(_regions, itertools.permutations(gain))
    rows = []
    for terrain in TERRAINS:
        regions, kinematic = Regions.joined(ours[terrain]), Regions.joined(theirs[terrain])
        coverages = [split.coverage for split in ours[terrain]]
        rows.append(
            {
                "terrain": terrain,
                "coverage": regions.coverage,
                "least_coverage": min(coverages),
                "most_coverage": max(coverages),
                "radius": regions.radius,
                "mean_radius": float(regions.radii.mean()),
                "kinematic_coverage": kinematic.coverage,
                "kinematic_radius": kinematic.radius,
            }
        )
    return rows


def _kinematic(run: Run, fitting: int, part: int) -> Forecasts:
    """The command times a gain, fitted to the run."""
    commands = run.commands[:, PREDICTED_ROWS, 2]
    turns, fitted = run.velocity[:, PREDICTED_ROWS + AHEAD, 2], thirds(run, fitting)
    gain = (commands * turns)[fitted].sum() / (commands**2)[fitted].sum()
    errors = (turns - gain * commands)[thirds(run, part)]
    return Forecasts(errors, np.ones_like(errors))


def _regions(calibrating: Sequence[Forecasts], tested: Sequence[Forecasts]) -> Regions:
    threshold = split_threshold(np.vstack([run.scores for run in calibrating]).ravel(), RISK)
    return Regions.joined([Regions(run.errors, threshold * run.std) for run in tested])
