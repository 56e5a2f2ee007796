"""What the filter did, and why."""

from dataclasses import dataclass
from typing import Literal

from ocular_safety.arrays import Floats

Mode = Literal["calibrated", "fallback", "fault"]
Action = Literal["pass", "limit", "correct", "brake", "stop", "idle"]


@dataclass(slots=True)
class Decision:
    """`output` is what to send to the robot in place of `command`."""

    stamp: float
    command: Floats
    output: Floats
    action: Action
    cause: str
    mode: Mode
    mode_cause: str


@dataclass(slots=True)
class FilterStatus:
    decision: Decision
    frame: str
    envelope: Floats  # [pose][axis]
