"""The pictures of a campaign's report."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ocular_safety.evaluation.campaign.campaign import Results
from ocular_safety.evaluation.campaign.runner import OURS, Outcome
from ocular_safety.evaluation.campaign.summary import interval
from ocular_safety.evaluation.planar.comparison import PHASES, held_back
from ocular_safety.evaluation.planar.filters import FILTERS, FREE
from ocular_safety.reports.pictures import address_of

Runs = dict[str, dict[int, Outcome]]  # by filter and seed
_PALETTE = "#1f6fd0 #c62828 #999999 #e8a33d #b35900 #7b1fa2 #2e7d32 #6d4c41 #00838f #222222"
_COLOURS = dict(zip(FILTERS, _PALETTE.split(), strict=True))
_OTHER_COLOUR = "#e377c2"  # Matplotlib's own first choice is the blue of our filter
_RATIO_EDGES = 0.05, 0.25, 0.5, 0.999, 1.001, 20.0
_RATIO_NAMES = "under 0.25", "0.25 to 0.5", "0.5 to 1", "as it looks", "more"


def _panel(height: float, **labels: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8.5, height), dpi=130, layout="constrained")
    panel = figure.subplots()
    panel.set(**labels)
    panel.spines[["top", "right"]].set_visible(False)
    return figure, panel


def _rates(panel: Axes, counts: dict[str, list[tuple[int, int]]], ticks: Sequence[str]) -> None:
    """For each filter and tick, a count and its total, drawn with the rate's interval."""
    for index, (name, pairs) in enumerate(counts.items()):
        at = np.array([place for place, (_, total) in enumerate(pairs) if total])
        rates = np.array([100.0 * count / total for count, total in pairs if total])
        edges = 100.0 * np.array([interval(*pair) for pair in pairs if pair[1]]).T
        at = at + 0.6 * ((index + 0.5) / len(counts) - 0.5)
        colour = _COLOURS.get(name, _OTHER_COLOUR)
        panel.errorbar(at, rates, abs(edges - rates), fmt="o", color=colour, label=name)
    # Suites' names come from the user, and a $ in one is not mathematics.
    panel.set_xticks(range(len(ticks)), ticks, parse_math=False)
    panel.grid(axis="y", color="#eeeeee")
    panel.legend(loc="upper left", bbox_to_anchor=(1.0, 1.0), frameon=False)


def collisions(rows: list[dict[str, Any]]) -> str:
    suites = list(dict.fromkeys(row["suite"] for row in rows))
    counts: dict[str, list[tuple[int, int]]] = {}
    for row in rows:
        if row["filter"] != FREE:
            pairs = counts.setdefault(row["filter"], [(0, 0)] * len(suites))
            pairs[suites.index(row["suite"])] = row["collisions"], row["runs"]
    figure, panel = _panel(3.6, ylabel="runs with a collision (%)")
    _rates(panel, counts, suites)
    panel.tick_params(axis="x", labelrotation=35)
    return address_of(figure)


def time_lost(runs: Runs) -> str:
    losses = {
        name: [
            run.time - free
            for seed, run in own.items()
            if run.arrived and run.time and (free := runs[FREE][seed].time)
        ]
        for name, own in runs.items()
        if name != FREE
    }
    figure, panel = _panel(3.4, xlabel="time lost in a run (s): quartiles, 5 to 95 %, and the mean")
    for place, (name, values) in enumerate(losses.items()):
        if values:
            least, low, middle, high, most = np.percentile(values, [5, 25, 50, 75, 95])
            panel.hlines([place] * 2, [least, low], [most, high], _COLOURS[name], lw=[1, 9])
            panel.plot(middle, place, "|", color="white", ms=9)
            panel.plot(np.mean(values), place, "o", color="white", mec="black")
    panel.set_yticks(range(len(losses)), list(losses))
    panel.axvline(0.0, color="#cccccc", zorder=0)
    panel.invert_yaxis()
    return address_of(figure)


def causes(runs: Runs) -> str:
    seconds = held_back(runs[OURS])
    figure, panel = _panel(2.4, xlabel="command withheld in a run (s at full command)")
    panel.barh(list(seconds), list(seconds.values()), color=_COLOURS[OURS])
    panel.invert_yaxis()
    return address_of(figure)


def coverage(rows: list[dict[str, Any]]) -> str:
    counts: dict[str, Any] = {}
    for row in rows:
        pairs = counts.setdefault(row["filter"], np.zeros((len(PHASES), 2), int))
        pairs[PHASES.index(row["phase"])] += round(row["inside"] * row["stops"]), row["stops"]
    figure, panel = _panel(2.8, ylabel="stops inside the envelope (%)", xlabel="the change")
    _rates(panel, {name: pairs.tolist() for name, pairs in counts.items()}, PHASES)
    return address_of(figure)


def wrong_context(results: Results) -> str:
    counts: dict[str, Any] = {}
    for trial, outcome in results:
        pairs = counts.setdefault(trial.filter, np.zeros((len(_RATIO_NAMES), 2), int))
        place = np.searchsorted(_RATIO_EDGES[1:-1], outcome.measures["friction_ratio"])
        pairs[place] += outcome.collided, 1
    labels = {"xlabel": "true friction, as a share of what the floor's look allows"}
    figure, panel = _panel(2.8, ylabel="runs with a collision (%)", **labels)
    _rates(panel, {name: pairs.tolist() for name, pairs in counts.items()}, _RATIO_NAMES)
    return address_of(figure)
