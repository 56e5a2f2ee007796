"""Finds where a scan was taken from, among the surfaces that another one saw."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Scan, Triple
from ocular_safety.robots.planar.poses import place

_LONGEST_SWEEP = 0.5  # s; a longer one is a wrong `time_increment`
_NEIGHBOURS = 9  # points through which a piece of surface is fitted
_THICKEST = 0.03  # m about that line, and as a share of its length:
_FLATNESS = 0.25
_LEAST_POINTS = 20
_GATES = 0.5, 0.25, 0.12, 0.06, 0.06, 0.06, 0.06, 0.06  # m off its surface, round by round
_FARTHEST = 0.3  # m along a surface, beyond the gate
_SETTLED = 5e-4  # m or rad
_LEAST_OVERLAP = 0.3
# In every direction, surfaces worth this many points need to face the robot. Noise tilts the
# normals of a bare corridor, so only those that face a direction squarely count for it.
_LEAST_FACING, _SQUARELY = 4.0, 0.6


@dataclass(frozen=True)
class Surfaces:
    points: Floats
    normals: Floats
    tree: KDTree


def scan_points(scan: Scan, mount: Floats, velocity: Triple) -> Floats:
    """The returns in the base frame at the scan's stamp, though the robot moves as it sweeps."""
    ranges = scan.ranges
    beams = np.flatnonzero((ranges > scan.range_min) & (ranges < scan.range_max))
    angles = scan.angle_min + scan.angle_increment * beams
    x, y = mount[:2, :2] @ (ranges[beams] * [np.cos(angles), np.sin(angles)]) + mount[:2, 3:]
    is_timed = abs(scan.time_increment) * len(ranges) <= _LONGEST_SWEEP
    later = beams * (scan.time_increment if is_timed else 0.0)
    half_turn = np.exp(0.5j * velocity[2] * later)
    points = ((x + 1j * y) * half_turn + complex(*velocity[:2]) * later) * half_turn
    return np.column_stack([points.real, points.imag])


def surfaces_of(points: Floats) -> Surfaces:
    """The straight pieces among the points. Corners and clutter have no normal, and are dropped."""
    if len(points) < _LEAST_POINTS:
        return Surfaces(points[:0], points[:0], KDTree(points[:0]))
    around = points[KDTree(points).query(points, _NEIGHBOURS)[1]]
    centres = around.mean(axis=1)
    offsets = around - centres[:, None]
    variances, axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets / _NEIGHBOURS)
    is_flat = variances[:, 0] < np.minimum(_THICKEST**2, _FLATNESS**2 * variances[:, 1])
    return Surfaces(centres[is_flat], axes[is_flat, :, 0], KDTree(centres[is_flat]))


def match(surfaces: Surfaces, points: Floats, guess: Triple) -> Triple | None:
    """The pose that lays `points` on the surfaces, by point-to-line ICP.

    None if too few fit, or if the scene would look the same from elsewhere.
    """
    if min(len(points), len(surfaces.points)) < _LEAST_POINTS:
        return None
    x, y, yaw = guess
    gates = list(_GATES)
    while gates:
        gate = gates.pop(0)
        placed = place((x, y, yaw), points)
        distances, nearest = surfaces.tree.query(placed)
        normals = surfaces.normals[nearest]
        errors = ((placed - surfaces.points[nearest]) * normals).sum(axis=1)
        fits = (np.abs(errors) < gate) & (distances < gate + _FARTHEST)
        if fits.sum() < _LEAST_POINTS:
            return None
        normals, arms, errors = normals[fits], placed[fits] - (x, y), errors[fits]
        turning = arms[:, 0] * normals[:, 1] - arms[:, 1] * normals[:, 0]
        jacobian = np.column_stack([normals, turning])
        weighted = jacobian.T * (1.0 - (errors / gate) ** 2) ** 2
        step = np.linalg.solve(weighted @ jacobian + 1e-6 * np.eye(3), -weighted @ errors)
        x, y, yaw = (step + np.array([x, y, yaw])).tolist()
        if np.abs(step).max() < _SETTLED and gate == _GATES[-1]:
            break
        if np.abs(step).max() < _GATES[-1] / 4.0:
            gates = [later for later in gates if later == _GATES[-1]]
    if fits.mean() < _LEAST_OVERLAP or _is_featureless(jacobian):
        return None
    return x, y, yaw


def _is_featureless(jacobian: Floats) -> bool:
    """Whether some motion changes almost no range: along a corridor, or round a round room."""
    scaled = jacobian / (1.0, 1.0, max(math.sqrt(np.mean(jacobian[:, 2] ** 2)), 1.0))
    weakest = np.linalg.eigh(scaled.T @ scaled)[1][:, 0]
    facing = np.abs(scaled @ weakest)
    return bool(np.square(facing[facing > _SQUARELY]).sum() < _LEAST_FACING)
