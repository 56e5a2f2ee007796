"""Finds where the footprint, moving along a path, first comes too near a point.

In the robot's frame each point moves along a polyline, so the test is a ray cast against the
padded footprint, and nothing can slip between two poses.
"""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.planar.layout import CHUNK
from ocular_safety.robots.planar.shape import cast, into, misses_box, signed_distance

_ROUNDING = 1e-6  # m


@kernel
def _sweep_chunk(
    shape: Struct, source: Struct, chunk: int, path: Struct, segment: int, pad: float, gaps: float
) -> None:
    start, end = path.poses[segment], path.poses[segment + 1]
    length = path.progress[segment + 1] - path.progress[segment]
    points = source.points
    for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
        x, y = points[index, 0], points[index, 1]
        clearance = pad + gaps * points[index, 2]
        x0, y0 = into(start, x, y)
        x1, y1 = into(end, x, y)
        if misses_box(shape, x0, y0, x1, y1, clearance):
            continue
        # A point that is nearer than the pad already may stay as near, but come no nearer.
        near_x, near_y = into(path.poses[0], x, y)
        if not misses_box(shape, near_x, near_y, near_x, near_y, clearance):
            clearance = min(clearance, signed_distance(shape, near_x, near_y) - _ROUNDING)
        dx, dy = x1 - x0, y1 - y0
        t, normal_x, normal_y = cast(shape, x0, y0, dx, dy, clearance)
        if t <= 1.0:
            contact = path.contacts[int(y0 * dx - x0 * dy < 0.0)]
            progress = path.progress[segment] + t * length
            if progress < contact.progress:
                contact.progress, contact.x, contact.y = progress, x, y
                contact.normal_x, contact.normal_y = normal_x, normal_y
                contact.approach = -(normal_x * dx + normal_y * dy) / length


@kernel
def sweep(shape: Struct, sources: Structs, path: Struct, pad: float, gaps: float) -> bool:
    """Whether any point comes within `pad`, plus `gaps` times its gap to the next beam.

    Leaves the first contact on each side in `path.contacts`.
    """
    right, left = path.contacts[0], path.contacts[1]
    right.progress = left.progress = math.inf
    first = path.poses[0]
    reach = path.progress[path.count - 1] + path.drift + shape.radius + max(pad, 0.0)
    for number in range(len(sources)):
        source = sources[number]
        for chunk in range((source.count + CHUNK - 1) // CHUNK):
            x, y, radius = source.chunks[chunk, 0], source.chunks[chunk, 1], source.chunks[chunk, 2]
            if (x - first.x) ** 2 + (y - first.y) ** 2 > (reach + radius) ** 2:
                continue
            x1, y1 = into(first, x, y)
            for segment in range(path.count - 1):
                if path.progress[segment] > min(right.progress, left.progress):
                    break
                x0, y0 = x1, y1
                x1, y1 = into(path.poses[segment + 1], x, y)
                if not misses_box(shape, x0, y0, x1, y1, radius + max(pad, 0.0)):
                    _sweep_chunk(shape, source, chunk, path, segment, pad, gaps)
    return bool(min(right.progress, left.progress) < math.inf)
