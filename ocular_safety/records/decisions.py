"""What the filter did, and why."""

from dataclasses import dataclass
from typing import Literal

from ocular_safety.arrays import Floats

Mode = Literal["calibrated", "fallback", "fault", "shadow", "disabled"]
Action = Literal["pass", "limit", "correct", "brake", "probe", "stop", "idle"]


@dataclass(slots=True)
class Decision:
    """`output` is what to send to the robot in place of `command`.

    `advice` is the filter's own answer, which `action` and `cause` explain. It differs from
    `output` only in the modes "shadow" and "disabled".
    """

    stamp: float
    command: Floats
    output: Floats
    action: Action
    cause: str
    mode: Mode
    mode_cause: str
    advice: Floats
    zone: str = ""


@dataclass(slots=True)
class FilterStatus:
    decision: Decision
    frame: str
    envelope: Floats  # [pose][axis]
