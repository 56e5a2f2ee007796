"""The arm demo's animation: both runs from the side, at a third of their speed."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon, Rectangle
from scipy.spatial import ConvexHull

from ocular_safety.arrays import Floats
from ocular_safety.reports.animation import BAD, ENVELOPE, GOOD, ROBOT, WALL, save_gif
from ocular_safety.simulation.arm.referee import ArmReferee

_SLOWING = 3.0


class _Panel:
    def __init__(self, axes: Axes, title: str, run: ArmReferee) -> None:
        self._run, self._times = run, [truth.stamp - run.started_at for truth in run.truth]
        self._status_times = [status.decision.stamp - run.started_at for status in run.statuses]
        self.duration = _SLOWING * self._times[-1]
        for (x, _, z), (far, _, top) in run.scene.boxes:
            axes.add_patch(Rectangle((x, z), far - x, top - z, color=WALL, lw=0))
        axes.axhline(0.0, color=WALL)
        axes.plot(*run.goal[::2], "*", color=GOOD, markersize=13, zorder=3)
        axes.set(aspect="equal", xlim=(-0.5, 1.15), ylim=(-0.02, 1.3))
        axes.set_title(title, loc="left", fontweight="bold")
        axes.set_axis_off()
        self._envelope = PatchCollection([], fc=ENVELOPE, alpha=0.1, lw=0)
        self._links = PatchCollection([], fc=ROBOT, ec="black", lw=0.5)
        self._caption = axes.text(1.0, 1.0, "", transform=axes.transAxes, ha="right", va="top")
        self.moving: list[Artist] = [self._envelope, self._links, self._caption]
        for artist in self.moving[:2]:
            axes.add_artist(artist)

    def show(self, time: float) -> None:
        run, time = self._run, time / _SLOWING
        shown = min(time, run.collided_at - run.started_at, self._times[-1])
        position = run.truth[int(np.searchsorted(self._times, shown))].position
        self._links.set_paths(self._outlines(position))
        caption, colour = f"{run.scene.payload:g} kg in the hand", WALL
        if run.statuses:
            status = run.statuses[max(int(np.searchsorted(self._status_times, time)) - 1, 0)]
            ends = [
                run.body.pose(position + end)["centres"]
                for end in np.unique(status.envelope, axis=0)
            ]
            self._envelope.set_paths(
                [
                    Circle(at[::2], sphere.radius)
                    for end in ends
                    for at, sphere in zip(end, run.body.spheres, strict=False)
                ]
            )
            caption, colour = f"blue: room to stop    action: {status.decision.action}", ENVELOPE
        has_hit = time >= run.collided_at - run.started_at
        if has_hit:
            caption, colour = f"hits the table at {run.impact_speed:.1f} m/s", BAD
        elif time >= self._times[-1] and run.reached_goal:
            caption, colour = "at the goal, untouched", GOOD
        self._links.set_facecolor(BAD if has_hit else ROBOT)
        self._caption.set(text=caption, color=colour)

    def _outlines(self, position: Floats) -> list[Any]:
        body, outlines = self._run.body, list[Any]()
        frames = body.pose(position)["frames"][:, ::2]
        for solid in dict.fromkeys(sphere.solid for sphere in body.spheres):
            seen = solid.corners @ frames[solid.link, :, :3].T + frames[solid.link, :, 3]
            outlines.append(
                Polygon(seen[ConvexHull(seen).vertices])
                if len(seen) > 2
                else Circle(seen[0], solid.pad)
            )
        return outlines


def save_arm_animation(runs: dict[str, ArmReferee], file: Path) -> None:
    figure = Figure(figsize=(9.0, 3.9), dpi=90, layout="constrained")
    axes = figure.subplots(1, len(runs), squeeze=False)[0]
    save_gif(
        figure, [_Panel(each, *run) for each, run in zip(axes, runs.items(), strict=True)], file
    )
