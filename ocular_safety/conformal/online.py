"""Keeps a calibrated threshold at its risk while the scores shift: quantile tracking.

    log scale += rate * (missed - risk)

A miss tightens by (1 - risk) / risk times what a covered score relaxes. Whatever the scores do,
the share of misses among n of them is at most risk + log(most / least) / (rate * n), unless
they lie beyond `most`. That is a long-run share, not the chance of the next score.
"""

import math
from dataclasses import dataclass

from ocular_safety.conformal.checks import check_probability
from ocular_safety.errors import InputError

_RATE, _MOST = 0.2, 100.0


def next_scale(
    scale: float,
    is_missed: bool,
    risk: float,
    rate: float = _RATE,
    least: float = 1.0,
    most: float = _MOST,
) -> float:
    """With `least` at 1, calm driving never takes a threshold below its calibration."""
    return min(max(scale * math.exp(rate * (is_missed - risk)), least), most)


@dataclass
class OnlineScale:
    """A factor on one threshold. `scale` is all its state: pass it back in to restore it."""

    risk: float
    rate: float = _RATE
    least: float = 1.0
    most: float = _MOST
    scale: float = 1.0

    def __post_init__(self) -> None:
        check_probability("the risk", self.risk)
        if not (0.0 < self.least <= self.most < math.inf and 0.0 < self.rate < math.inf):
            raise InputError("an online scale needs a rate above 0, and 0 < least <= most")
        if not 0.0 < self.scale < math.inf:
            raise InputError("an online scale needs to be finite and above 0")
        self.scale = min(max(self.scale, self.least), self.most)

    def update(self, ratio: float, scale_used: float | None = None) -> bool:
        """Takes a score over the calibrated threshold, and says whether it was missed.

        An outcome that comes late is judged by `scale_used`, the scale of its prediction.
        """
        is_missed = not ratio <= (self.scale if scale_used is None else scale_used)
        self.scale = next_scale(self.scale, is_missed, self.risk, self.rate, self.least, self.most)
        return is_missed
