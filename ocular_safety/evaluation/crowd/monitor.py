"""The Collision Monitor as one would set it up among people: with a stop zone too."""

import numpy as np
from pydantic import Field

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.rivals.monitor import Monitor


class CrowdMonitor(Monitor):
    """The stop zone is the footprint's box, enlarged ahead, to either side and behind, m."""

    stop_ahead: float = Field(default=0.0, ge=0.0)
    stop_aside: float = Field(default=0.0, ge=0.0)
    stop_behind: float = Field(default=0.0, ge=0.0)

    def answer(self, command: Floats, points: Floats, footprint: Floats) -> Floats:
        low = footprint.min(axis=0) - (self.stop_behind, self.stop_aside)
        high = np.add(footprint.max(axis=0), (self.stop_ahead, self.stop_aside))
        if np.count_nonzero(((points > low) & (points < high)).all(axis=1)) >= self.min_points:
            return np.zeros_like(command)
        return super().answer(command, points, footprint)
