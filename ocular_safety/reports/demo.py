"""The demo's animation: both runs side by side."""

from pathlib import Path

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from ocular_safety.parameters.schema import Parameters
from ocular_safety.reports.animation import BAD, ENVELOPE, GOOD, ROBOT, WALL, save_gif
from ocular_safety.robots.planar.outline import footprints_along
from ocular_safety.robots.planar.poses import place
from ocular_safety.simulation.crowds import START_UP, Crowd
from ocular_safety.simulation.referee import Run
from ocular_safety.simulation.world import FLOORS, Box, World

_PERSON = "#6a3fa0"
_SHOULDERS, _LEG = 0.5, 0.12  # m across


def _rectangle(box: Box, colour: str) -> Rectangle:
    return Rectangle((box[0], box[2]), box[1] - box[0], box[3] - box[2], color=colour, lw=0)


class _People:
    def __init__(self, plan: Axes, crowd: Crowd) -> None:
        self._crowd = crowd
        self.artists = [
            EllipseCollection(
                size, size, 0.0, units="xy", offset_transform=plan.transData, fc=(_PERSON, alpha)
            )
            for size, alpha in ((_SHOULDERS, 0.25), (_LEG, 1.0))
        ]
        for artist in self.artists:
            plan.add_collection(artist, autolim=False)

    def show(self, time: float) -> None:
        legs = self._crowd.legs(START_UP + time)[1][..., :2]
        for artist, places in zip(self.artists, (legs.mean(axis=1), legs), strict=True):
            artist.set_offsets(places.reshape(-1, 2))


class _Panel:
    def __init__(
        self,
        plan: Axes,
        graph: Axes,
        title: str,
        run: Run,
        world: World,
        parameters: Parameters,
        crowd: Crowd | None,
    ) -> None:
        self._run, self._margin = run, parameters.margin
        self._corners = np.array(parameters.robot.footprint)
        self._times = np.array([truth.stamp for truth in run.truth]) - run.started_at
        self._poses = np.array([truth.pose for truth in run.truth])
        self._speeds = np.array([truth.velocity[0] for truth in run.truth])
        self._status_times = [status.decision.stamp - run.started_at for status in run.statuses]
        self.duration = float(self._times[-1])
        for patch in world.patches:
            plan.add_patch(_rectangle(patch.box, FLOORS[patch.floor].colour))
            plan.text(patch.box[0] + 0.1, patch.box[3] - 0.1, patch.floor, va="top", color=WALL)
            graph.axvspan(*patch.box[:2], color=FLOORS[patch.floor].colour, alpha=0.5, lw=0)
        for wall in world.walls:
            plan.add_patch(_rectangle(wall, WALL))
        plan.plot(*world.goal, "*", color=GOOD, markersize=11, zorder=3)
        plan.set(aspect="equal", xmargin=0.0, ymargin=0.0)
        plan.set_title(title, loc="left", fontweight="bold")
        plan.set_axis_off()
        top_speed = parameters.robot.max_velocity[0]
        graph.set(
            xlabel="position (m)", ylabel="speed (m/s)", ylim=(-0.35 * top_speed, 1.15 * top_speed)
        )
        graph.axhline(0.0, color=WALL, lw=0.5)
        graph.spines[["top", "right"]].set_visible(False)
        self._envelope = Polygon([(0, 0)], fc=(ENVELOPE, 0.25), ec=ENVELOPE)
        self._robot = Polygon([(0, 0)], fc=ROBOT, ec="black")
        self._caption = plan.text(1.0, 1.06, "", transform=plan.transAxes, ha="right", va="bottom")
        (self._trace,) = graph.plot([], [], color=ROBOT, lw=2, scalex=False)
        plan.add_artist(self._envelope)
        plan.add_artist(self._robot)
        self.moving: list[Artist] = [self._envelope, self._robot, self._caption, self._trace]
        self._people = crowd and _People(plan, crowd)
        self.moving += self._people.artists if self._people else []

    def show(self, time: float) -> None:
        run, index = self._run, min(int(np.searchsorted(self._times, time)), len(self._times) - 1)
        pose = run.truth[index].pose
        self._robot.set_xy(place(pose, self._corners))
        self._trace.set_data(self._poses[: index + 1, 0], self._speeds[: index + 1])
        if self._people:
            self._people.show(min(time, self.duration))
        caption, colour = "", ENVELOPE
        if run.statuses:
            status = run.statuses[max(int(np.searchsorted(self._status_times, time)) - 1, 0)]
            swept = footprints_along(place(pose, status.envelope), self._corners, 0.05)
            outline = shapely.union_all(shapely.polygons(swept)).buffer(self._margin / 2.0)
            self._envelope.set_xy(outline.exterior.coords)
            caption = f"blue: room to stop    action: {status.decision.action}"
        if time >= run.collided_at:
            struck = "someone" if self._people else "the wall"
            caption, colour = f"hits {struck} at {run.impact_speed:.1f} m/s", BAD
        elif time >= self.duration and run.reached_goal:
            caption, colour = "at the goal" if self._people else "at the goal, untouched", GOOD
        self._robot.set_facecolor(BAD if time >= run.collided_at else ROBOT)
        self._caption.set(text=caption, color=colour)


def save_animation(
    runs: dict[str, Run],
    world: World,
    parameters: Parameters,
    file: Path,
    crowd: Crowd | None = None,
) -> None:
    figure = Figure(figsize=(12.0, 4.8 if crowd else 3.3), dpi=90, layout="constrained")
    axes = figure.subplots(
        2, len(runs), sharex="col", squeeze=False, height_ratios=(2 if crowd else 1, 1)
    )
    panels = [
        _Panel(plan, graph, title, run, world, parameters, crowd)
        for (plan, graph), (title, run) in zip(axes.T, runs.items(), strict=True)
    ]
    save_gif(figure, panels, file)
