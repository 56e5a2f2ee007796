"""The one page that `calibrate` writes."""

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ocular_safety.conformal.threshold import split_threshold
from ocular_safety.reports.pictures import address_of
from ocular_safety.training.findings import Findings, stop_lengths
from ocular_safety.training.remarks import describe_skipped

_LEVELS = np.linspace(0.5, 0.99, 50)
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Calibration</title>
<style>
body { font: 14px sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; color: #222 }
td, th { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left }
table { border-collapse: collapse; margin: 1em 0 } img { width: 100% } b { color: #a30 }
</style>
<h1>Calibration</h1>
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
</html>
"""
_TITLES = {
    "physics": "error of the physics alone",
    "model": "error with the learned residual",
    "noise": "noise that the model expects",
    "ignorance": "disagreement within its ensemble",
}


def calibration_page(findings: Findings) -> str:
    count = len(findings.floors)
    figure = Figure(figsize=(12.0, 3.0 * count), layout="constrained")
    for floor, row in enumerate(figure.subplots(count, 3, squeeze=False)):
        for draw, axes in zip((_distances, _coverage, _counts), row, strict=True):
            draw(axes, findings, floor)
    summary = findings.summary()
    page: str = jinja2.Template(_PAGE, autoescape=True).render(
        summary,
        logs=findings.bundle.manifest.logs,
        remarks=[*summary["notes"], *describe_skipped(findings.skipped)],
        titles=_TITLES,
        plots=address_of(figure, dpi=110),
    )
    return page


def _title(axes: Axes, findings: Findings, floor: int, subject: str) -> None:
    axes.set_title(f"{findings.floors[floor].name:.30}: {subject}", parse_math=False, loc="left")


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
    _title(axes, findings, floor, "stopping distance")


def _coverage(axes: Axes, findings: Findings, floor: int) -> None:
    """Thresholds from each leaf's earlier stops, tried on its later ones."""
    stops = findings.bundle.stops
    axes.plot([0.5, 1.0], [0.5, 1.0], "k:", label="target")
    for row in findings.leaf_rows:
        if row["floor"] == findings.floors[floor].name and row["stops"] > 1:
            earlier, later = np.array_split(stops.scores[stops.leaves == row["leaf"]], 2)
            limits = np.array([split_threshold(earlier, 1.0 - level) for level in _LEVELS])
            covered = np.where(np.isfinite(limits), (later[:, None] <= limits).mean(axis=0), np.nan)
            axes.plot(_LEVELS, covered, label=f"leaf {row['speeds']}")
    axes.set(xlabel="level calibrated on the earlier half", ylabel="later half covered")
    axes.legend(fontsize=8)
    _title(axes, findings, floor, "coverage")


def _counts(axes: Axes, findings: Findings, floor: int) -> None:
    edges = np.append(0.0, findings.table.speeds[:, 0])
    speeds = [min(stop.speed, edges[-1]) for stop in findings.floors[floor].scores]
    axes.hist(speeds, edges.tolist(), color="C0", rwidth=0.9)
    if (reached := findings.floor_rows[floor]["calibrated_speed"]) < edges[-1]:
        axes.axvspan(reached, edges[-1], color="C3", alpha=0.2, label="too thin: falls back")
        axes.legend(fontsize=8)
    axes.set(xlabel="speed, m/s", ylabel="scored stops")
    _title(axes, findings, floor, "where data is thin")
