"""The page that `calibrate` writes for a wheeled robot."""

import numpy as np
from matplotlib.axes import Axes

from ocular_safety.reports.calibration_parts import draw_coverage, plot_grid, render_page, set_title
from ocular_safety.training.findings import Findings, stop_lengths
from ocular_safety.training.remarks import describe_skipped

_PAGE = """
<p>{{ "%.1f" % minutes }} minutes from {{ logs | join(", ") }}. Risk {{ risk }}
{%- if confidence %}, with confidence {{ confidence }}{% endif %}.
Latency {{ "%.3f" % latency }} s. Stops measured by
{% for name, count in sources.items() %}{{ name }}: {{ count }}. {% endfor %}</p>
{% for line in advice %}<p><b>{{ line }}</b></p>{% endfor %}
{% for line in remarks %}<p>{{ line }}</p>{% endfor %}
<img alt="Stopping distance, coverage and stops by speed" src="{{ plots }}">
<table><tr><th>floor<th>stops<th>calibrated to, m/s<th>friction<th>braking, m/s²
<th>stop from top speed, m<th>drift, m/m
{% for row in floors %}{% set friction = row.estimates.get("friction") %}
<tr><td>{{ row.floor }}<td>{{ row.stops }}<td>{{ "%.2f" % row.calibrated_speed }}
<td>{% if friction %}{{ "≥ " * (not friction.is_identified) }}{{ "%.2f" % friction.value }}
{% endif %}<td>{{ "%.2f" % row.braking }}<td>{{ "%.2f" % row.stopping_distance }}
<td>{{ "%.2f" % row.drift }}{% endfor %}</table>
<table><tr><th>leaf<th>scored stops<th>block<th>effective stops<th>threshold
{% for row in leaves %}<tr><td>{{ row.floor }}, {{ row.speeds }}<td>{{ row.stops }}
<td>{{ row.block_length | round(2) }}<td>{{ row.effective_stops }}
<td>{{ "none" if row.threshold is none else "%.2f" % row.threshold }}{% endfor %}</table>
{% if step_errors %}<table><tr><th>one held-out step, RMS<th>ahead, m/s<th>sideways, m/s
<th>turning, rad/s{% for name, values in step_errors.items() %}<tr><td>{{ titles[name] }}
{% for value in values %}<td>{{ "%.4f" % value }}{% endfor %}{% endfor %}</table>{% endif %}
"""
_TITLES = {
    "physics": "error of the physics alone",
    "model": "error with the learned residual",
    "noise": "noise that the model expects",
    "ignorance": "disagreement within its ensemble",
}


def calibration_page(findings: Findings) -> str:
    figure, grid = plot_grid(len(findings.floors))
    plots = {"stopping distance": _distances, "coverage": _coverage, "where data is thin": _counts}
    for floor, row in enumerate(grid):
        for (subject, draw), axes in zip(plots.items(), row, strict=True):
            draw(axes, findings, floor)
            set_title(axes, findings.floors[floor].name, subject)
    summary = findings.summary()
    remarks = [*summary["notes"], *describe_skipped(findings.skipped)]
    logs = findings.bundle.manifest.logs
    return render_page(
        _PAGE, figure, summary | {"logs": logs, "remarks": remarks, "titles": _TITLES}
    )


def _distances(axes: Axes, findings: Findings, floor: int) -> None:
    own, robot = findings.floors[floor], findings.bundle.manifest.robot
    stops, speeds = [*own.fitting, *own.scoring], findings.table.speeds[:, 0]
    measured = np.array([(np.hypot(*s.velocity[:2]), np.hypot(*s.path[-1, :2])) for s in stops])
    axes.plot(*measured.T, ".", color="0.5", markersize=3, label="measured")
    axes.plot(speeds, stop_lengths(findings.compacted, floor), "C0", label="model")
    axes.plot(speeds, stop_lengths(findings.table, floor), "C3", label="what the filter allows for")
    axes.set_ylim(0.0, axes.get_ylim()[1] * 1.15)
    declared = speeds * robot.latency + speeds**2 / (2.0 * robot.braking[0])
    axes.plot(speeds, declared, "k:", label="robot.braking")
    axes.set(xlabel="speed, m/s", ylabel="m", xlim=(0.0, None))
    axes.legend(fontsize=8)


def _coverage(axes: Axes, findings: Findings, floor: int) -> None:
    stops, name = findings.bundle.stops, findings.floors[floor].name
    rows = [row for row in findings.leaf_rows if row["floor"] == name]
    draw_coverage(
        axes, [(f"leaf {row['speeds']}", stops.scores[stops.leaves == row["leaf"]]) for row in rows]
    )


def _counts(axes: Axes, findings: Findings, floor: int) -> None:
    edges = np.append(0.0, findings.table.speeds[:, 0])
    speeds = [min(stop.speed, edges[-1]) for stop in findings.floors[floor].scores]
    axes.hist(speeds, edges.tolist(), color="C0", rwidth=0.9)
    if (reached := findings.floor_rows[floor]["calibrated_speed"]) < edges[-1]:
        axes.axvspan(reached, edges[-1], color="C3", alpha=0.2, label="too thin: falls back")
        axes.legend(fontsize=8)
    axes.set(xlabel="speed, m/s", ylabel="scored stops")
