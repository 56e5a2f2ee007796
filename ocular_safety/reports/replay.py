"""A plot of what the filter would have changed in a recording."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ocular_safety.arrays import interpolated
from ocular_safety.evaluation.replay import Replay
from ocular_safety.reports.pictures import save_figure

_AXES = "ahead (m/s)", "left (m/s)", "turning (rad/s)"
_COLOURS = "#c62828", "#2e7d32", "#7b1fa2", "#e8820c", "#00838f", "#6d4c41"
_MOST_LARGE_DOTS = 500  # more would bury the lines


def save_replay_plot(result: Replay, title: str, file: Path) -> None:
    start = result.answers[0].stamp
    times = np.array([answer.stamp for answer in result.answers]) - start
    commands = np.array([answer.command for answer in result.answers])
    outputs = np.array([answer.output for answer in result.answers])
    sent_at = np.array([command.stamp for command in result.sent]) - start
    sent = np.array([command.velocity for command in result.sent])
    stamps, measured, track = map(np.array, zip(*result.motion, strict=True))
    stamps, names = stamps - start, result.joints or _AXES

    shown = [
        axis for axis in range(len(names)) if axis != 1 or result.joints or commands[:, 1].any()
    ]
    figure = Figure(figsize=(13.0, max(6.0, 1.6 * len(shown))), dpi=100, layout="constrained")
    panels = figure.subplot_mosaic([[str(axis), "track"] for axis in shown], width_ratios=[2, 1])
    for axis in shown:
        panel = panels[str(axis)]
        panel.plot(stamps, measured[:, axis], color="#bbbbbb", label="measured")
        panel.step(times, commands[:, axis], where="post", color="black", lw=1, label="commanded")
        panel.step(sent_at, sent[:, axis], where="post", color="#1f6fd0", label="filtered")
        if result.joints and axis:
            panel.sharey(panels["0"])
        panel.set_ylabel(names[axis], parse_math=False)
    panel.set_xlabel("time from the first command (s)")
    place = "the tool, from above" if result.joints else "where, by odometry"
    panels["track"].plot(*track.T, color="#bbbbbb")
    panels["track"].set(xlabel="x (m)", ylabel="y (m)", title=place)
    panels["track"].set_aspect("equal", "datalim")

    summary = result.summary()
    size = 4.0 if summary["interventions"] <= _MOST_LARGE_DOTS else 1.0
    for (cause, count), colour in zip(summary["causes"].items(), _COLOURS, strict=False):
        at = [index for index, answer in enumerate(result.answers) if answer.cause == cause]
        style: dict[str, Any] = {"color": colour, "marker": "o", "ms": size, "linestyle": ""}
        for axis in shown:
            panels[str(axis)].plot(
                times[at], outputs[at, axis], label=f"{cause} ({count})", **style
            )
        panels["track"].plot(*interpolated(times[at], stamps, track).T, **style)
    legend = figure.legend(
        *panels["0"].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        markerscale=4.0 / size,
    )
    heading = f"{title}: {summary['interventions']} of {summary['commands']} commands changed"
    # Names come from the user, and a $ in one is not mathematics.
    for text in (figure.suptitle(heading), *legend.get_texts()):
        text.set_parse_math(False)
    save_figure(figure, file)
