"""How well intervals around predictions did."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.studies.warthog.trackers import RISK


@dataclass(frozen=True)
class Regions:
    """[step][prediction], rad/s."""

    errors: Floats
    radii: Floats

    @classmethod
    def joined(cls, parts: Sequence["Regions"]) -> "Regions":
        return cls(np.vstack([p.errors for p in parts]), np.vstack([p.radii for p in parts]))

    @property
    def coverage(self) -> float:
        return float(np.mean(np.abs(self.errors) <= self.radii))

    @property
    def radius(self) -> float:
        return float(np.median(self.radii))

    @property
    def loss(self) -> float:
        """The pinball loss, which the true quantile minimises. No radius counts above 10 rad/s."""
        spare = np.minimum(self.radii, 10.0) - np.abs(self.errors)
        return float(np.maximum(RISK * spare, (RISK - 1.0) * spare).mean())
