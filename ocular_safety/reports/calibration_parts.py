"""What the calibration pages of all kinds of robot share."""

from typing import Any

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ocular_safety.arrays import Floats
from ocular_safety.conformal.threshold import split_threshold
from ocular_safety.reports.pictures import address_of

_LEVELS = np.linspace(0.5, 0.99, 50)
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Calibration</title>
<style>
body { font: 14px sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; color: #222 }
td, th { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left }
table { border-collapse: collapse; margin: 1em 0 } img { width: 100% } b { color: #a30 }
</style>
<h1>Calibration</h1>
"""


def plot_grid(rows: int) -> tuple[Figure, Any]:
    """Three plots in each row."""
    figure = Figure(figsize=(12.0, 3.0 * rows), layout="constrained")
    return figure, figure.subplots(rows, 3, squeeze=False)


def render_page(body: str, figure: Figure, values: dict[str, Any]) -> str:
    """`body` is a template, which finds the figure's address in `plots`."""
    template = jinja2.Template(f"{_HEAD}{body}</html>", autoescape=True)
    page: str = template.render(values, plots=address_of(figure, dpi=110))
    return page


def set_title(axes: Axes, name: str, subject: str) -> None:
    axes.set_title(f"{name:.30}: {subject}", parse_math=False, loc="left")


def draw_coverage(axes: Axes, scores_by_leaf: list[tuple[str, Floats]]) -> None:
    """Thresholds from each leaf's earlier stops, tried on its later ones."""
    axes.plot([0.5, 1.0], [0.5, 1.0], "k:", label="target")
    for label, scores in scores_by_leaf:
        if len(scores) > 1:
            earlier, later = np.array_split(scores, 2)
            limits = np.array([split_threshold(earlier, 1.0 - level) for level in _LEVELS])
            covered = np.where(np.isfinite(limits), (later[:, None] <= limits).mean(axis=0), np.nan)
            axes.plot(_LEVELS, covered, label=label)
    axes.set(xlabel="level calibrated on the earlier half", ylabel="later half covered")
    axes.legend(fontsize=8)
