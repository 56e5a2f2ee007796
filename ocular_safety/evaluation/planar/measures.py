"""What is measured of a run, besides collisions and time."""

import time
from collections import Counter
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command
from ocular_safety.simulation.referee import Run
from ocular_safety.simulation.world import World
from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.ports import Ports

_UNCHANGED = 0.01  # m/s
_STANDING = 0.02  # m/s
_JERK_STRIDE = 5  # samples of the truth, so 0.1 s


class Tap:
    """Notes how a filter answers each command, and the processor time that it takes."""

    def __init__(self, parameters: Parameters, node: Component) -> None:
        ports = Ports(parameters)
        self._node, self._answer = node, dict(node.inputs)[ports.command_in]
        node.inputs[node.inputs.index((ports.command_in, self._answer))] = (
            ports.command_in,
            self._on_command,
        )
        self.listener = Component([(ports.command_out, self._on_output)], [])
        self._scale = np.array([1.0, 1.0, outer_radius(parameters.robot.footprint)])
        self._command: Floats | None = None
        self._pairs: list[tuple[Floats, Floats]] = []
        self._causes: list[tuple[str, str]] = []
        self._latencies: list[float] = []

    def measures(self, period: float) -> dict[str, Any]:
        """`held_back` is each cause's share of the command that was withheld, summed over time."""
        commands, outputs = np.swapaxes(self._pairs, 0, 1) * self._scale
        changes = np.linalg.norm(commands - outputs, axis=1)
        asked, given = np.abs(commands).sum(axis=1), np.abs(outputs).sum(axis=1)
        withheld = np.maximum(asked - given, 0.0) / np.maximum(asked, 1e-9) * period
        held_back: Counter[str] = Counter()
        for (cause, _), seconds in zip(self._causes, withheld.tolist(), strict=False):
            if cause and seconds:
                held_back[cause] += seconds
        modes = [mode for _, mode in self._causes]
        return {
            "intervened": float(np.mean(changes > _UNCHANGED)),
            "intervention": float(changes.mean()),
            "fallback": modes.count("fallback") / len(modes) if modes else None,
            "held_back": dict(held_back),
            "step_us": np.percentile(self._latencies, [50, 99, 100]).round(1).tolist(),
        }

    def _on_command(self, now: float, command: Command) -> None:
        began = time.thread_time()
        self._answer(now, command)
        self._latencies.append(1e6 * (time.thread_time() - began))
        self._command = command.velocity
        if isinstance(self._node, FilterNode) and (decision := self._node.filter.last):
            self._causes.append((decision.cause.removeprefix("blocked: "), decision.mode))

    def _on_output(self, now: float, output: Command) -> None:
        if self._command is not None:
            self._pairs.append((self._command, output.velocity))
            self._command = None


def least_clearance(world: World, footprint: Floats, poses: Floats) -> float | None:
    obstacles = [shapely.box(x0, y0, x1, y1) for x0, x1, y0, y1 in world.walls]
    if world.posts:
        posts = np.array(world.posts)
        obstacles += shapely.buffer(shapely.points(posts[:, :2]), posts[:, 2]).tolist()
    if not obstacles:
        return None
    corners = np.exp(1j * poses[:, 2:]) * (footprint @ (1, 1j)) + poses[:, :2] @ [[1], [1j]]
    bodies = shapely.polygons(np.dstack([corners.real, corners.imag]))
    return float(shapely.STRtree(obstacles).query_nearest(bodies, return_distance=True)[1].min())


def motion_measures(
    parameters: Parameters, world: World, route: Floats, run: Run
) -> dict[str, Any]:
    """From the simulator's truth, up to any collision."""
    truth = [each for each in run.truth if 0.0 <= each.stamp - run.started_at < run.collided_at]
    truth = truth or run.truth[-1:]
    poses = np.array([each.pose for each in truth])
    velocities = np.array([each.velocity for each in truth])
    step = run.truth[1].stamp - run.truth[0].stamp
    jerks = np.diff(velocities[::_JERK_STRIDE, 0], 2) / (_JERK_STRIDE * step) ** 2
    clearance = least_clearance(world, np.array(parameters.robot.footprint), poses[::-2])
    on_the_way = poses[: 1 + int(run.first_at_goal / step) if run.first_at_goal else None, :2]
    return {
        "strayed": float(KDTree(route).query(on_the_way)[0].max()),
        "jerk": float(np.sqrt(np.mean(jerks**2))) if len(jerks) else None,
        "clearance": 0.0 if run.collisions else clearance,
        "standing": float(np.count_nonzero(np.abs(velocities).max(axis=1) < _STANDING) * step),
    }
