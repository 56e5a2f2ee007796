"""Tells a thin obstacle from a snowflake: only the obstacle shows in the same place again."""

import math

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.layout import SPECKLES
from ocular_safety.robots.planar.shape import norm

MEMORY = 1.0  # s
_ALLOWANCE = 0.04  # m
_CELL = 0.05  # m
_WIDEST = 0.15  # m


@kernel
def _slot(source: Struct, column: int, row: int) -> Struct:
    return source.speckles[(column * 73856093 ^ row * 19349663) % SPECKLES]


@kernel
def sightings(
    source: Struct, x: float, y: float, tolerance: float, window: float, needed: int, least: int
) -> int:
    """Notes a return, as worth `least` sightings, and counts the messages that showed one there.

    They must follow each other within `window` seconds. Once there are `needed`, the thing is
    real, and neither noise nor a few misses make it a stranger again.
    """
    reach, count = min(tolerance, _WIDEST) + _ALLOWANCE, least
    for column in range(math.floor((x - reach) / _CELL), math.floor((x + reach) / _CELL) + 1):
        for row in range(math.floor((y - reach) / _CELL), math.floor((y + reach) / _CELL) + 1):
            old = _slot(source, column, row)
            age = source.stamp - old.stamp
            if not age <= max(MEMORY, window):
                continue
            distance = norm(old.x - x, old.y - y)
            if distance <= reach and (
                old.sightings >= needed or (age <= window and distance <= reach - _ALLOWANCE)
            ):
                count = max(count, old.sightings + int(age > 0.0))
    new = _slot(source, math.floor(x / _CELL), math.floor(y / _CELL))
    new.x, new.y, new.stamp, new.sightings = x, y, source.stamp, count
    return count
