"""The page that `calibrate` writes for an arm."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ocular_safety.arrays import Floats, Integers
from ocular_safety.bundle.contents import Bundle
from ocular_safety.filter.table import SCORED_SHARE
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.reports.calibration_parts import draw_coverage, plot_grid, render_page, set_title

_PAGE = """
<p>{{ stops }} stops from {{ logs | join(", ") }}. Risk {{ risk }}
{%- if confidence %}, with confidence {{ confidence }}{% endif %}.
Latency {{ "%.3f" % latency }} s.</p>
{% for row in floors if row.untried_joints %}<p><b>With {{ row.floor }}, these joints rely on the
fallback until they are stopped from top speed: {{ row.untried_joints }}.</b></p>{% endfor %}
<p>A stop counts for the joint that was nearest to its top speed. <code>ocular-safety check</code>
prints the envelope that each joint gets from this bundle.</p>
<img alt="Scores by speed, coverage and stops by joint" src="{{ plots }}">
<table><tr><th>payload<th>scored stops<th>threshold
{% for row in floors %}<tr><td>{{ row.floor }}<td>{{ row.scored_stops }}
<td>{{ "none" if row.threshold is none else "%.2f" % row.threshold }}{% endfor %}</table>
"""


def arm_calibration_page(bundle: Bundle, parameters: ArmParameters, summary: dict[str, Any]) -> str:
    """A row of plots for each class of payload, which has one leaf."""
    stops, robot, classes = bundle.stops, parameters.robot, summary["floors"]
    paces = stops.speeds / np.array(robot.max_velocity)[stops.axes]
    figure, grid = plot_grid(len(classes))
    for leaf, (row, plots) in enumerate(zip(classes, grid, strict=True)):
        is_own = stops.leaves == leaf
        _scores(plots[0], paces[is_own], stops.scores[is_own], row["threshold"])
        draw_coverage(plots[1], [("all joints", stops.scores[is_own])])
        _counts(plots[2], robot.joints, stops.axes[is_own], paces[is_own])
        for axes, subject in zip(plots, ("scores", "coverage", "stops by joint"), strict=True):
            set_title(axes, row["floor"], subject)
    values = bundle.manifest.model_dump(include={"logs", "confidence", "latency"})
    return render_page(_PAGE, figure, summary | values | {"risk": parameters.risk})


def _scores(axes: Axes, paces: Floats, scores: Floats, threshold: float | None) -> None:
    axes.plot(paces, scores, ".", color="0.5", markersize=3, label="stop")
    if threshold is not None:
        axes.axhline(threshold, color="C3", label="threshold")
    axes.set(xlabel="share of the top speed", ylabel="score", xlim=(0.0, None))
    axes.legend(fontsize=8)


def _counts(axes: Axes, names: tuple[str, ...], joints: Integers, paces: Floats) -> None:
    for label, counted in ("slower", joints), ("from top speed", joints[paces >= SCORED_SHARE]):
        axes.barh(range(len(names)), np.bincount(counted, minlength=len(names)), label=label)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_xlabel("scored stops")
    axes.margins(x=0.7)  # room for the legend
    axes.legend(fontsize=8)
