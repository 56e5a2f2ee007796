"""Which of an arm's spheres are kept apart, and how far.

Two spheres are kept from touching, unless no sampled pose brings them near, or they overlap by
design. Links with only two joints between them, as in a wrist, pass closer than spheres can tell.
For them, the few pairs that tell contact best are kept farther apart than they can be in it.
"""

import itertools

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.jit import Structs
from ocular_safety.robots.arm.hinges import Cells, contact_cells
from ocular_safety.robots.arm.kinematics import poses_at
from ocular_safety.robots.arm.solids import Solid, Sphere

_POSES = 2000
_NEVER_NEAR = 0.08  # m
_BY_DESIGN = 0.5  # of all poses
_USUAL_MARGIN = 0.01  # m


def pairs_to_keep_apart(
    spheres: list[Sphere], ignored_pairs: tuple[str, ...], chains: Structs, limits: Floats
) -> tuple[Integers, Floats]:
    """The pairs, and their least distances."""
    ignored = [frozenset(pair.split()) for pair in ignored_pairs]
    names = {sphere.solid.name for sphere in spheres}
    if any(len(pair) != 2 or not pair <= names for pair in ignored):
        raise InputError(f"robot.ignored_pairs needs pairs out of {', '.join(sorted(names))}")
    members: dict[Solid, list[int]] = {}
    for number, sphere in enumerate(spheres):
        members.setdefault(sphere.solid, []).append(number)
    radii = np.array([sphere.radius for sphere in spheres])
    positions = np.random.default_rng(0).uniform(limits[0], limits[1], (_POSES, limits.shape[1]))
    centres = poses_at(chains, positions)[1]
    kept, least = [np.zeros((0, 2), int)], [np.zeros(0)]
    for inner, outer in itertools.combinations(members, 2):
        if outer.link - inner.link < 2 or {inner.name, outer.name} in ignored:
            continue
        pairs = np.array(list(itertools.product(members[inner], members[outer])))
        distances, touching = _distances(centres, pairs), radii[pairs].sum(axis=1)
        is_kept = (distances - touching).min(axis=0) < _NEVER_NEAR
        if outer.link - inner.link > 2:
            is_kept &= (distances < touching).mean(axis=0) < _BY_DESIGN
        elif is_kept.any():
            carried = chains[0]["offsets"][members[outer]]
            cells = contact_cells(inner, outer, carried, chains, limits)
            touching = _telling(cells, _distances(poses_at(chains, cells.middles)[1], pairs))
            is_kept = touching > 0.0
        kept.append(pairs[is_kept])
        least.append(touching[is_kept])
    return np.concatenate(kept), np.concatenate(least)


def _distances(centres: Floats, pairs: Integers) -> Floats:
    return np.array(np.linalg.norm(centres[:, pairs[:, 0]] - centres[:, pairs[:, 1]], axis=2))


def _telling(cells: Cells, distances: Floats) -> Floats:
    """Each contact is left to the pair that mistakes the least of the free range for it."""
    least, is_free = np.zeros(distances.shape[1]), ~cells.touches
    if 0.0 < cells.shares[cells.touches].sum() < _BY_DESIGN:
        contacts = (distances + cells.doubts[:, None])[cells.touches]
        mistakes = []
        for free, touching in zip(distances[is_free].T, contacts.T, strict=True):
            order = free.argsort()
            refused = cells.shares[is_free][order].cumsum()
            mistakes.append(np.interp(touching + _USUAL_MARGIN, free[order], refused))
        best = np.argmin(mistakes, axis=0)
        np.maximum.at(least, best, contacts[np.arange(len(best)), best])
    return least
