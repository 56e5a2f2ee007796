"""A plot of coverage before, during and after each change."""

import math
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ocular_safety.evaluation.experiments.changes.campaign import DEFAULT, FIXED, PROBING
from ocular_safety.evaluation.experiments.changes.scenarios import CHANGES
from ocular_safety.reports.pictures import save_figure

_STYLES = {DEFAULT: ("#1f6fd0", "o"), PROBING: ("#2e7d32", "^"), FIXED: ("#c62828", "x")}


def save_changes_plot(result: dict[str, Any], file: Path) -> None:
    figure = Figure(figsize=(13.0, 3.4), dpi=90, layout="constrained")
    panels = dict(zip(CHANGES, figure.subplots(1, len(CHANGES), sharey=True), strict=True))
    for change, panel in panels.items():
        panel.axvspan(-3.3, -0.5, color="#eeeeee", label="before the change")
        panel.axhline(100.0 * (1.0 - result["risk"]), color="black", lw=0.8, ls=":", label="target")
        panel.set(title=change, xlim=(-3.3, 3.3), ylim=(-4.0, 104.0), xticks=range(-3, 4))
    for row in result["rows"]:
        points, (colour, marker) = row["coverage_by_stop"], _STYLES[row["setting"]]
        panels[row["change"]].plot(
            [point["stop"] for point in points],
            [math.nan if each["coverage"] is None else 100.0 * each["coverage"] for each in points],
            color=colour,
            marker=marker,
            label=row["setting"],
        )
    first = panels[CHANGES[0]]
    first.set_ylabel("stops inside the envelope (%)")
    figure.supxlabel("abrupt stops, counted from the first after the change", fontsize="medium")
    figure.legend(*first.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    save_figure(figure, file)
