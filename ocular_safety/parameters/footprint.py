"""Reads and checks a footprint polygon."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.parameters.yaml_files import parse_yaml

MAX_VERTICES = 64
MAX_EXTENT = 20.0  # m
_CIRCLE_CORNERS = 36
_FORM = f'3 to {MAX_VERTICES} corners in metres, as "[[x, y], [x, y], ...]"'


def read_corners(value: Any) -> list[list[float]]:
    """Pairs from Nav2's string, from a list, or from Humble's flat x, y, x, y."""
    try:
        listed = parse_yaml(value, "") if isinstance(value, str) else value
        numbers = np.array(listed, dtype=float)
    except (OverflowError, TypeError, ValueError):
        raise ValueError(f"needs {_FORM}") from None
    if numbers.ndim == 1 and len(numbers) % 2 == 0:
        numbers = numbers.reshape(-1, 2)
    if numbers.ndim != 2 or numbers.shape[1] != 2:
        raise ValueError(f"needs {_FORM}")
    return [[x, y] for x, y in numbers.tolist()]


def parse_footprint(value: Any) -> tuple[tuple[float, float], ...]:
    """The corners of a simple polygon, counter-clockwise."""
    corners = np.reshape(read_corners(value), (-1, 2))
    if not (np.abs(corners) <= MAX_EXTENT).all():
        raise ValueError(f"needs corners within {MAX_EXTENT:g} m of the base frame")
    corners = corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)]
    if not 3 <= len(corners) <= MAX_VERTICES:
        raise ValueError(f"needs {_FORM}")
    following = np.roll(corners, -1, axis=0)
    area = sum(_turn(np.zeros(2), a, b) for a, b in zip(corners, following, strict=True)) / 2.0
    edges = itertools.combinations(zip(corners, following, strict=True), 2)
    if abs(area) < 1e-4 or any(_cross(*first, *second) for first, second in edges):
        raise ValueError("needs corners in order around an area, with no edges that cross")
    return tuple((float(x), float(y)) for x, y in (corners if area > 0 else corners[::-1]))


def _turn(a: Floats, b: Floats, c: Floats) -> float:
    return float((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))


def _cross(a: Floats, b: Floats, c: Floats, d: Floats) -> bool:
    return _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0


def circle_corners(radius: float) -> list[list[float]]:
    """A polygon that holds the circle, and is under half a percent larger."""
    angles = (np.arange(_CIRCLE_CORNERS) + 0.5) * math.tau / _CIRCLE_CORNERS
    outer = radius / math.cos(math.pi / _CIRCLE_CORNERS)
    return [[outer * math.cos(angle), outer * math.sin(angle)] for angle in angles]


def outer_radius(corners: ArrayLike) -> float:
    """From the base frame's origin to the farthest corner, m."""
    return float(np.linalg.norm(corners, axis=1).max())
