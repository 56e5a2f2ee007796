"""What is known of a floor's numbers before the robot has answered a command on it."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats


@dataclass(frozen=True)
class Prior:
    """One entry for each number at the tail of a context. Each floor brings its own mean."""

    std: Floats  # how far ground strays from its floor's numbers; 0 is never adapted
    low: Floats  # hard bounds
    high: Floats
    forgetting: Floats  # 1/m: evidence fades by exp(-forgetting * distance driven)
