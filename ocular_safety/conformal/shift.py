"""Detects that scores have shifted, by a conformal test martingale in CUSUM form.

Each score gets a p-value from its rank among the calibration's. The martingale stakes most of its
capital on a p-value of at most 1 %, so one outlier raises no alarm and two in a row do. While
scores are exchangeable, alarms are on average at least `ALARM` scores apart.
"""

import numpy as np

from ocular_safety.arrays import Floats

ALARM = 4000.0
_RARE = 0.01
_STAKE = 0.7


class ShiftDetector:
    def __init__(self, reference: Floats) -> None:
        self._sorted, self.capital = np.sort(reference), 1.0
        self._rare = max(_RARE, 1.0 / (len(reference) + 1))

    def p_value(self, score: float) -> float:
        at_least = len(self._sorted) - int(np.searchsorted(self._sorted, score))
        return (1 + at_least) / (len(self._sorted) + 1)

    def update(self, score: float) -> bool:
        """Whether this score raises the alarm, after which the betting starts anew."""
        won = _STAKE / self._rare if self.p_value(score) <= self._rare else 0.0
        self.capital = max(self.capital * (1.0 - _STAKE + won), 1.0)
        if self.capital < ALARM:
            return False
        self.capital = 1.0
        return True
