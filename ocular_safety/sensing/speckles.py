"""Tells a thin obstacle from a snowflake: only the obstacle shows in the same place again."""

import math

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import SPECKLES
from ocular_safety.robots.planar.shape import norm

_CELL = 0.05  # m
_WIDEST = 0.15  # m


@kernel
def _slot(source: Struct, column: int, row: int) -> Struct:
    return source.speckles[(column * 73856093 ^ row * 19349663) % SPECKLES]


@kernel
def sightings(source: Struct, x: float, y: float, tolerance: float, since: float) -> int:
    """Notes a lone return. Counts the messages that showed one there, each after `since`."""
    reach, earlier = min(tolerance, _WIDEST), 0
    for column in range(math.floor((x - reach) / _CELL), math.floor((x + reach) / _CELL) + 1):
        for row in range(math.floor((y - reach) / _CELL), math.floor((y + reach) / _CELL) + 1):
            old = _slot(source, column, row)
            if old.stamp >= since and norm(old.x - x, old.y - y) <= reach:
                earlier = max(earlier, old.sightings - int(old.stamp == source.stamp))
    new = _slot(source, math.floor(x / _CELL), math.floor(y / _CELL))
    new.x, new.y, new.stamp, new.sightings = x, y, source.stamp, earlier + 1
    return earlier + 1
