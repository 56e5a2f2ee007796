"""Finds every pose in which two solids touch that have just two joints between them.

The range of those joints is halved again and again. A cell is settled once the distance at its
middle is more than anything in it could change.
"""

from dataclasses import dataclass
from typing import Any

import coal
import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.jit import Struct, Structs
from ocular_safety.robots.arm.kinematics import poses_at
from ocular_safety.robots.arm.solids import Solid
from ocular_safety.robots.arm.spheres import hull_corners

_SKIN = 0.002  # m between the hulls that count as contact
_RESOLUTION = 0.003  # m
_MOST_CELLS = 3000  # of one size; solids that graze everywhere get a coarser answer


@dataclass(frozen=True)
class Cells:
    """Together they fill the two joints' range."""

    middles: Floats  # positions of all joints
    shares: Floats  # of that range
    touches: Flags  # somewhere in it, for all that is known
    doubts: Floats  # how far a point can move within one on the contacts' edge, and else 0, m


def contact_cells(
    inner: Solid, outer: Solid, carried: Floats, chains: Structs, limits: Floats
) -> Cells:
    """The doubts are those of the outer solid, and of the points `carried` on its link."""
    joints, hulls = [inner.link, inner.link + 1], (_hull(inner), _hull(outer))
    levers = _levers(chains[0], outer.link - 1, np.vstack([outer.corners, carried]), limits)
    middles, halves = limits.mean(axis=0)[None], 0.5 * np.ptp(limits, axis=0)[joints]
    settled, share = [], 1.0
    while len(middles):
        frames, doubt = poses_at(chains, middles)[0][:, [inner.link, outer.link]], levers @ halves
        gaps = np.array([_gap(hulls, pair) for pair in frames]) - inner.pad - outer.pad - _SKIN
        is_edge = np.abs(gaps) <= doubt
        is_cut = is_edge & (doubt > _RESOLUTION and is_edge.sum() <= _MOST_CELLS)
        found = middles, np.full(len(gaps), share), gaps <= doubt, doubt * is_edge
        settled.append([part[~is_cut] for part in found])
        cut, step = np.argmax(levers * halves), np.zeros(limits.shape[1])
        step[joints[cut]] = halves[cut] = halves[cut] / 2.0
        middles, share = np.vstack([middles[is_cut] - step, middles[is_cut] + step]), share / 2.0
    return Cells(*map(np.concatenate, zip(*settled, strict=True)))


def _levers(chain: Struct, joint: int, points: Floats, limits: Floats) -> Floats:
    """The most that the joint before `joint`, and that joint itself, move a point of its link."""
    slide = 0.0 if chain["turns"][joint] else np.abs(limits[:, joint]).max()
    offset = np.linalg.norm(chain["origins"][joint, :, 3]) + slide
    own = np.linalg.norm(np.cross(points, chain["axes"][joint]), axis=1).max()
    turning = offset + np.linalg.norm(points, axis=1).max(), own
    return np.where(chain["turns"][joint - 1 : joint + 1], turning, 1.0)


def _hull(solid: Solid) -> Any:
    points = coal.StdVec_Vec3s()
    points.extend(list(hull_corners(solid.corners)))
    return coal.Convex.convexHull(points, False, None)


def _gap(hulls: tuple[Any, Any], frames: Floats) -> float:
    """Negative where they overlap."""
    one, other = (coal.Transform3s(frame[:, :3], frame[:, 3]) for frame in frames)
    request, result = coal.DistanceRequest(), coal.DistanceResult()
    return float(coal.distance(hulls[0], one, hulls[1], other, request, result))
