"""Which of an arm's spheres are kept apart, and how far.

Two spheres are kept from touching, unless no sampled pose brings them near, or they overlap by
design. Links with only two joints between them, as in a wrist, pass closer than spheres can tell.
Their hulls are tried in each pose, and the few pairs that tell contact best are kept as far apart
as they were in it.
"""

import itertools
from typing import Any

import coal
import numpy as np

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.robots.arm.spheres import Solid, Sphere, hull_corners

_NEVER_NEAR = 0.08  # m
_BY_DESIGN = 0.5  # of all poses
_USUAL_MARGIN = 0.01  # m


def pairs_to_keep_apart(
    spheres: list[Sphere], ignored_pairs: tuple[str, ...], frames: Floats, centres: Floats
) -> tuple[Integers, Floats]:
    """The pairs, and their least distances. `frames` and `centres` have a row for each pose."""
    ignored = [frozenset(pair.split()) for pair in ignored_pairs]
    names = {sphere.solid.name for sphere in spheres}
    if any(len(pair) != 2 or not pair <= names for pair in ignored):
        raise InputError(f"robot.ignored_pairs needs pairs out of {', '.join(sorted(names))}")
    members: dict[Solid, list[int]] = {}
    for number, sphere in enumerate(spheres):
        members.setdefault(sphere.solid, []).append(number)
    radii = np.array([sphere.radius for sphere in spheres])
    kept, least = [np.zeros((0, 2), int)], [np.zeros(0)]
    for inner, outer in itertools.combinations(members, 2):
        if outer.link - inner.link < 2 or {inner.name, outer.name} in ignored:
            continue
        pairs = np.array(list(itertools.product(members[inner], members[outer])))
        distances = np.linalg.norm(centres[:, pairs[:, 0]] - centres[:, pairs[:, 1]], axis=2)
        touching = radii[pairs].sum(axis=1)
        overlaps = distances < touching
        is_kept = (distances - touching).min(axis=0) < _NEVER_NEAR
        if outer.link - inner.link > 2:
            is_kept &= overlaps.mean(axis=0) < _BY_DESIGN
        else:
            touching = _telling(distances, _touches(inner, outer, frames, overlaps.any(axis=1)))
            is_kept = touching > 0.0
        kept.append(pairs[is_kept])
        least.append(touching[is_kept])
    return np.concatenate(kept), np.concatenate(least)


def _touches(inner: Solid, outer: Solid, frames: Floats, may_touch: Flags) -> Flags:
    hulls, request, touches = (
        (_hull(inner), _hull(outer)),
        coal.CollisionRequest(),
        may_touch.copy(),
    )
    request.security_margin = inner.pad + outer.pad + 0.002  # for what lies between the poses
    for pose in np.flatnonzero(may_touch):
        one, other = (
            coal.Transform3s(frame[:, :3], frame[:, 3])
            for frame in frames[pose, [inner.link, outer.link]]
        )
        touches[pose] = coal.collide(
            hulls[0], one, hulls[1], other, request, coal.CollisionResult()
        )
    return touches


def _hull(solid: Solid) -> Any:
    points = coal.StdVec_Vec3s()
    points.extend(list(hull_corners(solid.corners)))
    return coal.Convex.convexHull(points, False, None)


def _telling(distances: Floats, touches: Flags) -> Floats:
    """Each contact is left to the pair that mistakes the fewest free poses for it."""
    least = np.zeros(distances.shape[1])
    if 0.0 < touches.mean() < _BY_DESIGN:
        free, contacts = np.sort(distances[~touches], axis=0), distances[touches]
        mistakes = list(map(np.searchsorted, free.T, contacts.T + _USUAL_MARGIN))
        best = np.argmin(mistakes, axis=0)
        np.maximum.at(least, best, contacts[np.arange(len(best)), best])
    return least
