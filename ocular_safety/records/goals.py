"""Where a planner is to go."""

from dataclasses import dataclass

from ocular_safety.records.sensors import Triple


@dataclass(slots=True)
class Goal:
    stamp: float
    frame: str
    position: Triple  # x, y, z
