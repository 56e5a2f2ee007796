"""Distances between a point and the footprint, in the robot's frame."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, kernel
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.robots.planar.layout import MAX_RIM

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
def cast(
    shape: Struct, x: float, y: float, dx: float, dy: float, clearance: float
) -> tuple[float, float, float]:
    """The least t >= 0 at which (x, y) + t (dx, dy) closes to `clearance` from the footprint.

    Returns t, infinite if there is none, and the outward normal there.
    """
    first, normal_x, normal_y = math.inf, 0.0, 0.0
    for index in range(shape.edge_count):
        edge = shape.edges[index]
        rx, ry = x - edge.x, y - edge.y
        closing = dy * edge.along_x - dx * edge.along_y
        gap = rx * edge.along_y - ry * edge.along_x - clearance
        if closing > 0.0 and -1e-9 <= gap < first * closing:
            t = max(gap, 0.0) / closing
            along = (rx + t * dx) * edge.along_x + (ry + t * dy) * edge.along_y
            if 0.0 <= along <= edge.length:
                first, normal_x, normal_y = t, edge.along_y, -edge.along_x
        towards = -(rx * dx + ry * dy)
        if clearance > 0.0 and towards > 0.0:
            squared = dx * dx + dy * dy
            root = towards * towards - squared * (rx * rx + ry * ry - clearance * clearance)
            if root > 0.0:
                t = max((towards - math.sqrt(root)) / squared, 0.0)
                if t < first:
                    first = t
                    normal_x, normal_y = (rx + t * dx) / clearance, (ry + t * dy) / clearance
    return first, normal_x, normal_y
