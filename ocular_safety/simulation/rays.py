"""Rays against upright boxes and posts, in closed form: ten times as fast as PyBullet's."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import kernel


@kernel
def first_hits(starts: Floats, ends: Floats, boxes: Floats, posts: Floats) -> Floats:
    """The share of each segment that lies before its first obstacle; infinite if it meets none.

    Boxes are rows of least x, greatest x, least y, greatest y; posts, of x, y, radius.
    """
    hits = np.full(len(starts), np.inf)
    x, y = starts[:, 0], starts[:, 1]
    dx, dy = ends[:, 0] - x, ends[:, 1] - y
    west, east = min(x.min(), ends[:, 0].min()), max(x.max(), ends[:, 0].max())
    south, north = min(y.min(), ends[:, 1].min()), max(y.max(), ends[:, 1].max())
    per_x, per_y, length_squared = 1.0 / dx, 1.0 / dy, dx * dx + dy * dy
    for x0, x1, y0, y1 in boxes:
        if x0 > east or x1 < west or y0 > north or y1 < south:
            continue
        for ray in range(len(hits)):
            a, b = (x0 - x[ray]) * per_x[ray], (x1 - x[ray]) * per_x[ray]
            c, d = (y0 - y[ray]) * per_y[ray], (y1 - y[ray]) * per_y[ray]
            enters = max(min(a, b), min(c, d), 0.0)
            if enters <= min(max(a, b), max(c, d), 1.0, hits[ray]):
                hits[ray] = enters
    for x0, y0, radius in posts:
        if x0 - radius > east or x0 + radius < west or y0 - radius > north or y0 + radius < south:
            continue
        for ray in range(len(hits)):
            along = (x0 - x[ray]) * dx[ray] + (y0 - y[ray]) * dy[ray]
            outside = (x0 - x[ray]) ** 2 + (y0 - y[ray]) ** 2 - radius**2
            discriminant = along * along - length_squared[ray] * outside
            if discriminant >= 0.0 and (along > 0.0 or outside < 0.0):
                enters = max((along - math.sqrt(discriminant)) / length_squared[ray], 0.0)
                if enters <= min(1.0, hits[ray]):
                    hits[ray] = enters
    return hits


@kernel
def visible_patches(
    eye: Floats, ground: Floats, clear_share: float, patches: Floats, boxes: Floats, posts: Floats
) -> Integers:
    """The first patch under each pixel's point of the `ground`, [row][column][x, y], or -1.

    A ray from `eye` passes above all obstacles for the first `clear_share` of its way.
    """
    seen = np.full(ground.shape[:2], -1, np.int64)
    for row in range(len(ground)):
        hits = first_hits(eye + clear_share * (ground[row] - eye), ground[row], boxes, posts)
        for column in range(len(hits)):
            if hits[column] <= 1.0:
                continue
            x, y = ground[row, column]
            for index in range(len(patches)):
                x0, x1, y0, y1 = patches[index]
                if x0 <= x < x1 and y0 <= y < y1:
                    seen[row, column] = index
                    break
    return seen


@kernel
def distances(x: float, y: float, boxes: Floats, posts: Floats) -> Floats:
    """From a point to each box, and then to each post."""
    beside = np.maximum(np.maximum(boxes[:, 0] - x, x - boxes[:, 1]), 0.0)
    beyond = np.maximum(np.maximum(boxes[:, 2] - y, y - boxes[:, 3]), 0.0)
    to_posts = np.hypot(posts[:, 0] - x, posts[:, 1] - y) - posts[:, 2]
    return np.concatenate((np.hypot(beside, beyond), to_posts))
