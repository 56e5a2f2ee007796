"""Spheres that contain an arm's links.

A solid's convex hull is cut into convex cells. A sphere that holds a cell's corners holds all of
the cell, so the spheres together hold the solid, inside and out.
"""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from ocular_safety.arrays import Floats
from ocular_safety.robots.arm.solids import Solid, Sphere

_CLOSE_ENOUGH = 0.008  # m that a sphere may stand out of its solid without being cut
_THICKNESS = 1e-5 * np.vstack([np.eye(3), -np.eye(3)])  # m; Qhull refuses a flat shape
_DESCENT = 0.25 * 0.88 ** np.arange(30)  # steps, as shares of a cell's size


def hull_corners(points: Floats) -> Floats:
    hull = _hull(points)
    return np.array(hull.points[hull.vertices])


def fit_spheres(solids: list[Solid], count: int) -> list[Sphere]:
    """At least one for each solid. Whichever stands out the most is replaced by two."""
    spheres = [
        _enclose(solid, hull_corners(solid.corners), _hull(solid.corners).equations)
        for solid in solids
    ]
    while len(spheres) < count:
        # A loose fit matters most far out, where the arm does its work.
        flaws = [(each.bulge - _CLOSE_ENOUGH) * (each.solid.link + 2.0) for each in spheres]
        if max(flaws) <= 0.0:
            break
        worst = spheres.pop(int(np.argmax(flaws)))
        spheres += [_enclose(worst.solid, half, worst.faces) for half in _halves(worst.cell)]
    return sorted(spheres, key=lambda sphere: sphere.solid.link)


def _hull(points: Floats) -> ConvexHull:
    is_flat = np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3
    return ConvexHull((points[:, None] + _THICKNESS).reshape(-1, 3) if is_flat else points)


def _enclose(solid: Solid, cell: Floats, faces: Floats) -> Sphere:
    """The bulge is convex in the centre, and is brought down by subgradient steps."""
    centre, size = (cell.min(axis=0) + cell.max(axis=0)) / 2.0, np.ptp(cell, axis=0).max()
    tried = []
    for step in _DESCENT:
        distances = np.linalg.norm(cell - centre, axis=1)
        heights = faces[:, :3] @ centre + faces[:, 3]
        corner, face = distances.argmax(), heights.argmax()
        radius, bulge = distances[corner], distances[corner] + heights[face]
        tried.append(Sphere(solid, centre, radius + solid.pad, bulge, cell, faces))
        centre = centre - step * size * ((centre - cell[corner]) / radius + faces[face, :3] / 2.0)
    return min(tried, key=lambda sphere: sphere.bulge)


def _halves(cell: Floats) -> list[Floats]:
    """Cut across the longest direction. Each edge that crosses the cut gives both a corner."""
    hull = _hull(cell)
    points = hull.points
    directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    along = points @ directions[np.ptp(points @ directions.T, axis=0).argmax()]
    along -= (along.min() + along.max()) / 2.0
    edges = np.vstack([hull.simplices[:, pair] for pair in itertools.combinations(range(3), 2)])
    first, second = edges[along[edges[:, 0]] * along[edges[:, 1]] < 0.0].T
    share = (along[first] / (along[first] - along[second]))[:, None]
    cut = points[first] + share * (points[second] - points[first])
    return [hull_corners(np.vstack([points[side * along >= 0.0], cut])) for side in (1, -1)]
