"""People's paths, as recorded from above."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats


@dataclass(frozen=True)
class Walk:
    """One person's positions, [sample][x, y] in m, a `STEP` apart from step number `first` on."""

    first: int
    positions: Floats

    @property
    def end(self) -> int:
        """The first step after it."""
        return self.first + len(self.positions)
