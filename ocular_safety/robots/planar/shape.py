"""Distances between a point and the footprint, in the robot's frame."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, kernel
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.robots.planar.layout import MAX_RIM

Edge = tuple[float, float, float, float, float]  # its start, its direction and its length

_RIM_SPACING = 0.1  # m
_ROUND = 0.98  # the inscribed radius over the outer one; Nav2's circle of 16 corners passes


def fill_shape(shape: Struct, corners: Floats) -> None:
    steps = np.roll(corners, -1, axis=0) - corners
    lengths = np.hypot(*steps.T)
    shape["edge_count"] = len(corners)
    for index, (corner, step, length) in enumerate(zip(corners, steps, lengths, strict=True)):
        shape["edges"][index] = (*corner, *(step / length), length)
    low, high = corners.min(axis=0), corners.max(axis=0)
    shape["box"] = low[0], high[0], low[1], high[1]
    shape["radius"] = outer_radius(corners)
    inner = np.abs(corners[:, 0] * steps[:, 1] - corners[:, 1] * steps[:, 0]) / lengths
    shape["is_round"] = inner.min() > _ROUND * shape["radius"]
    shape["width"] = (high - low).min()
    travelled = np.concatenate([[0.0], np.cumsum(lengths)])
    count = min(MAX_RIM, max(8, math.ceil(travelled[-1] / _RIM_SPACING)))
    marks = np.linspace(0.0, travelled[-1], count, endpoint=False)
    shape["rim_count"] = count
    for axis in (0, 1):
        closed = np.append(corners[:, axis], corners[0, axis])
        shape["rim"][:count, axis] = np.interp(marks, travelled, closed)


@kernel
def set_pose(pose: Struct, x: float, y: float, yaw: float) -> None:
    pose.x, pose.y, pose.cos, pose.sin = x, y, math.cos(yaw), math.sin(yaw)


@kernel
def into(pose: Struct, x: float, y: float) -> tuple[float, float]:
    """A point as seen from `pose`."""
    x, y = x - pose.x, y - pose.y
    return pose.cos * x + pose.sin * y, pose.cos * y - pose.sin * x


@kernel
def out_of(pose: Struct, x: float, y: float) -> tuple[float, float]:
    return pose.x + pose.cos * x - pose.sin * y, pose.y + pose.sin * x + pose.cos * y


@kernel
def norm(x: float, y: float) -> float:
    # Several times faster than hypot, whose care for overflow is not needed here.
    return math.sqrt(x * x + y * y)


@kernel
def misses_box(shape: Struct, x0: float, y0: float, x1: float, y1: float, reach: float) -> bool:
    """True only if the segment stays farther than `reach` from the footprint."""
    box = shape.box
    return bool(
        (max(x0, x1) < box[0] - reach)
        | (min(x0, x1) > box[1] + reach)
        | (max(y0, y1) < box[2] - reach)
        | (min(y0, y1) > box[3] + reach)
    )


@kernel
def signed_distance(shape: Struct, x: float, y: float) -> float:
    """Negative inside the footprint, which may be concave."""
    least, inside = math.inf, False
    for index in range(shape.edge_count):
        edge = shape.edges[index]
        dx, dy = x - edge.x, y - edge.y
        along = min(max(dx * edge.along_x + dy * edge.along_y, 0.0), edge.length)
        least = min(least, (dx - along * edge.along_x) ** 2 + (dy - along * edge.along_y) ** 2)
        following = shape.edges[index + 1 if index + 1 < shape.edge_count else 0]
        if (edge.y > y) != (following.y > y) and dx < dy * edge.along_x / edge.along_y:
            inside = not inside
    return -math.sqrt(least) if inside else math.sqrt(least)


@kernel
def edge_at(shape: Struct, index: int) -> Edge:
    edge = shape.edges[index]
    return edge.x, edge.y, edge.along_x, edge.along_y, edge.length


@kernel
def meets_edge(
    edge: Edge, x: float, y: float, dx: float, dy: float, clearance: float
) -> tuple[float, float]:
    """As `cast`, for one edge's side and for the corner where it starts. It has no branches."""
    start_x, start_y, along_x, along_y, length = edge
    x, y = x - start_x, y - start_y
    closing, gap = dy * along_x - dx * along_y, x * along_y - y * along_x - clearance
    on_side = max(gap, 0.0) / closing
    along = (x + on_side * dx) * along_x + (y + on_side * dy) * along_y
    meets_side = (closing > 0.0) & (gap >= -1e-9) & (along >= 0.0) & (along <= length)
    towards, squared = -(x * dx + y * dy), dx * dx + dy * dy
    root = towards * towards - squared * (x * x + y * y - clearance * clearance)
    on_corner = max((towards - math.sqrt(abs(root))) / squared, 0.0)
    meets_corner = (clearance > 0.0) & (towards > 0.0) & (root > 0.0)
    return on_side if meets_side else math.inf, on_corner if meets_corner else math.inf


@kernel
def cast(
    shape: Struct, x: float, y: float, dx: float, dy: float, clearance: float
) -> tuple[float, float, float]:
    """The least t >= 0 at which (x, y) + t (dx, dy) closes to `clearance` from the footprint.

    Returns t, infinite if there is none, and the outward normal there.
    """
    first, normal_x, normal_y = math.inf, 0.0, 0.0
    for index in range(shape.edge_count):
        edge = shape.edges[index]
        on_side, on_corner = meets_edge(edge_at(shape, index), x, y, dx, dy, clearance)
        if on_side < first:
            first, normal_x, normal_y = on_side, edge.along_y, -edge.along_x
        if on_corner < first:
            first = on_corner
            normal_x = (x - edge.x + first * dx) / clearance
            normal_y = (y - edge.y + first * dy) / clearance
    return first, normal_x, normal_y
