"""Counts the lines along which the robot has stopped, since a slide can depend on them."""

import math

import numpy as np

from ocular_safety.arrays import Floats

_BANDS, _SECTORS = 3, 12  # of speed, and of half a turn: forwards and backwards share a line


class Headings:
    def __init__(self, top_speed: float) -> None:
        self._top_speed, self._counts = top_speed, np.zeros((_BANDS, _SECTORS))

    def add(self, velocity: Floats, heading: float) -> None:
        self._counts[self._place(velocity, heading)] += 1.0

    def crowding(self, velocity: Floats, heading: float) -> float:
        """From 0 for a new line at about that speed, to nearly 1 for the most used."""
        band, sector = self._place(velocity, heading)
        return float(self._counts[band, sector] / (self._counts[band].max() + 1.0))

    def _place(self, velocity: Floats, heading: float) -> tuple[int, int]:
        band = min(int(_BANDS * math.hypot(*velocity[:2]) / self._top_speed), _BANDS - 1)
        course = heading + math.atan2(velocity[1], velocity[0])
        return band, math.floor(_SECTORS * course / math.pi) % _SECTORS
