"""Draws the trajectories and the leaves of the OCULAR study."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch, Rectangle

from ocular_safety.errors import InputError
from ocular_safety.reports.pictures import save_figure
from ocular_safety.studies.ocular.comparison import Leaves, Result
from ocular_safety.studies.ocular.maps import GOAL_RADIUS, Map

_OUTCOME_COLOURS = {"success": "#0072b2", "collision": "#d55e00", "timeout": "#cc79a7"}
_WALL, _SLIPPERY = "#6b6b6b", "#f6eeb4"
_PANEL = 2.0  # inches
_SCALES = Normalize(1.0, 3.0)


def draw_trajectories(results: Sequence[Result], path: Path) -> None:
    """A row for each map and a column for each method."""
    maps = list(dict.fromkeys(result.map for result in results))
    methods = list(dict.fromkeys(result.method for result in results))
    figure = Figure((_PANEL * len(methods), _PANEL * len(maps) + 0.6), layout="constrained")
    panels = figure.subplots(len(maps), len(methods), squeeze=False)
    for result in results:
        axes = panels[maps.index(result.map), methods.index(result.method)]
        _draw_map(axes, result.map)
        for goal in result.map.goals:
            axes.add_patch(Circle(goal, GOAL_RADIUS, fill=False, color="#009e73", zorder=3))
        for trial in result.trials:
            colour = _OUTCOME_COLOURS[trial.outcome]
            axes.plot(*trial.states[:, :2].T, color=colour, linewidth=0.6, alpha=0.7)
            if trial.outcome != "success":
                axes.plot(*trial.states[-1, :2], "x", color=colour, markersize=5)
        axes.plot(*result.map.start, "ko", markersize=4)
        successes = sum(trial.outcome == "success" for trial in result.trials)
        axes.set_title(f"{result.method}: {successes}/{len(result.trials)}", fontsize=8)
    for axes, map_ in zip(panels[:, 0], maps, strict=True):
        axes.set_ylabel(f"{map_.name} ({map_.world})")
    handles = [
        *(Line2D([], [], color=colour, label=name) for name, colour in _OUTCOME_COLOURS.items()),
        Patch(color=_SLIPPERY, label="slippery floor"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    save_figure(figure, path, dpi=100)


def draw_leaves(results: Sequence[Result], path: Path) -> None:
    """For each result with a tree, its test transitions coloured by the scale of their leaf."""
    trees = [(result, result.leaves) for result in results if result.leaves is not None]
    if not trees:
        raise InputError("none of these methods has a tree to draw")
    figure = Figure((_PANEL * len(trees) + 1.2, 3 * _PANEL + 0.8), layout="constrained")
    panels = figure.subplots(3, len(trees), squeeze=False)
    for (place, *motions), (result, leaves) in zip(panels.T, trees, strict=True):
        _draw_map(place, result.map)
        dots = place.scatter(*leaves.states[:, :2].T, c=leaves.scale, norm=_SCALES, s=2, zorder=3)
        place.set_title(f"{result.map.name}: {len(np.unique(leaves.leaf))} leaves", fontsize=9)
        _draw_motion(motions, result.map, leaves)
    for axes, floor in zip(panels[1:, 0], ("ordinary", "slippery"), strict=True):
        axes.set_ylabel(f"{floor} floor\nacceleration (m/s²)")
    figure.colorbar(dots, ax=panels, label="the leaf's covariance scale", extend="both", shrink=0.7)
    methods = "; ".join(dict.fromkeys(result.method for result, _ in trees))
    figure.suptitle(f"The leaves of {methods}, at the test transitions")
    save_figure(figure, path, dpi=100)


def _draw_motion(panels: Sequence[Axes], map_: Map, leaves: Leaves) -> None:
    slippery = map_.is_slippery(leaves.states[:, :2])
    for axes, rows in zip(panels, (~slippery, slippery), strict=True):
        speeds = np.linalg.norm(leaves.states[rows, 2:], axis=1)
        efforts = np.linalg.norm(leaves.actions[rows], axis=1)
        axes.scatter(speeds, efforts, c=leaves.scale[rows], norm=_SCALES, s=4)
        axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
    panels[-1].set_xlabel("speed (m/s)")


def _draw_map(axes: Axes, map_: Map) -> None:
    for boxes, colour in ((map_.slippery, _SLIPPERY), (map_.walls(), _WALL)):
        for box in boxes:
            size = box.x1 - box.x0, box.y1 - box.y0
            angle = np.degrees(box.yaw)
            axes.add_patch(
                Rectangle(
                    (box.x0, box.y0), *size, angle=angle, rotation_point="center", color=colour
                )
            )
    axes.set(xlim=(0, map_.size), ylim=(0, map_.size), aspect="equal", xticks=[], yticks=[])
