"""Holds each abrupt stop against the envelope that the filter had just before it."""

import math

import numpy as np
import shapely

from ocular_safety.arrays import Floats
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry, Triple
from ocular_safety.robots.planar.outline import footprints_along
from ocular_safety.robots.planar.poses import invert, place
from ocular_safety.robots.planar.rollout import side_margin
from ocular_safety.simulation.physics import Physics
from ocular_safety.simulation.simulator import TRUTH
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

_SPACING = 0.02  # m
_LEAST_SPEED, _AT_REST = 0.2, 0.005  # m/s


def overrun(parameters: Parameters, paths: list[Floats], poses: Floats) -> float:
    """How far a corner at any of `poses` left the envelope with its least margin, m."""
    corners = np.array(parameters.robot.footprint)
    footprints = np.concatenate([footprints_along(path, corners, _SPACING) for path in paths])
    swept = shapely.STRtree(np.asarray(shapely.polygons(footprints)))
    unwrapped = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
    visited = shapely.points(footprints_along(unwrapped, corners, 1.0).reshape(-1, 2))
    gaps = swept.query_nearest(visited, return_distance=True, all_matches=False)[1]
    return max(float(gaps.max()) - side_margin(parameters.margin), 0.0)


class StopWatcher(Component):
    """Must hear a command before the filter does. A stop that is cut short does not count."""

    def __init__(self, safety: SafetyFilter, physics: Physics) -> None:
        self._safety, self._physics = safety, physics
        self.stops: list[dict[str, float]] = []
        self._poses: list[Triple] = []
        self._envelope: Floats = np.zeros((0, 3))
        self._zero_at = 0.0
        commands = Ports(safety.parameters).command_in
        super().__init__([(commands, self._on_command), (TRUTH, self._on_truth)], [])

    def _on_command(self, now: float, command: Command) -> None:
        last, speed = self._safety.last, math.hypot(*self._physics.velocity[:2])
        if command.velocity.any():
            self._poses = []
        elif last and last.output.any() and speed > _LEAST_SPEED:
            self._envelope, self._zero_at = self._safety.envelope(), now
            self._poses = [self._physics.pose]

    def _on_truth(self, now: float, truth: Odometry) -> None:
        if not self._poses:
            return
        self._poses.append(truth.pose)
        has_hit = self._physics.touches_wall()
        if has_hit or math.hypot(*truth.velocity) < _AT_REST:
            poses = place(invert(self._poses[0]), np.array(self._poses))
            allowed, taken = (np.hypot(*path[:, :2].T).max() for path in (self._envelope, poses))
            beyond = overrun(self._safety.parameters, [self._envelope], poses[::-3])
            is_inside = beyond == 0.0 and not has_hit
            stop = {"at": self._zero_at, "until": now, "allowed": allowed, "taken": taken}
            self.stops.append(stop | {"inside": is_inside})
            self._poses = []
