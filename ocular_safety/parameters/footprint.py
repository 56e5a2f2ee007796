"""Reads and checks a footprint polygon."""

import itertools
from typing import Any

import numpy as np
import yaml

from ocular_safety.arrays import Floats

MAX_VERTICES = 64
MAX_EXTENT = 20.0  # m
_FORM = f'3 to {MAX_VERTICES} corners in metres, as "[[x, y], [x, y], ...]"'


def parse_footprint(value: Any) -> tuple[tuple[float, float], ...]:
    """The corners, counter-clockwise, from Nav2's string or from a list."""
    try:
        corners = np.array(yaml.safe_load(value) if isinstance(value, str) else value, dtype=float)
    except (yaml.YAMLError, TypeError, ValueError):
        raise ValueError(f"needs {_FORM}") from None
    if corners.ndim != 2 or corners.shape[1] != 2:
        raise ValueError(f"needs {_FORM}")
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
