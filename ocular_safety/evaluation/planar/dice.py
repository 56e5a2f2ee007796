"""A scenario's free choices as a point in the unit cube, which a seed or a search may pick."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ocular_safety.arrays import Floats

Option = TypeVar("Option")
MOST_THROWS = 96


class Dice:
    def __init__(self, shares: Floats) -> None:
        self.shares, self.throws = shares, 0

    @classmethod
    def seeded(cls, seed: int) -> "Dice":
        return cls(np.random.default_rng([seed, 3]).random(MOST_THROWS))

    def between(self, low: float, high: float) -> float:
        self.throws += 1
        return round(low + (high - low) * float(self.shares[self.throws - 1]), 4)

    def pick(self, options: Sequence[Option]) -> Option:
        return options[min(int(self.between(0.0, len(options))), len(options) - 1)]
