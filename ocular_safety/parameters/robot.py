"""The robot's shape and physics. None of what a stop depends on has a default."""

import math
from typing import Literal

from pydantic import Field, model_validator

from ocular_safety.parameters.types import Group, Number, OptionalTopic, PerAxis, Polygon
from ocular_safety.plugins import PLUGIN_NAME

GRAVITY = 9.80665  # m/s²


class RobotLimits(Group):
    """What the filter and the calibration need of any kind, with one entry an axis."""

    kind: str = Field(pattern=PLUGIN_NAME)  # the built-in kinds narrow it to their own names
    max_velocity: tuple[float, ...]
    braking: tuple[float, ...]
    latency: float

    def mismatch(self, robot: "RobotLimits") -> str:
        """Why a bundle that was made for this robot does not suit `robot`; empty if it does."""
        if robot.kind != self.kind or type(self).body(robot) != self.body():
            return f"it was made for another robot.kind or robot.{next(iter(self.body()))}"
        if any(new > old for new, old in zip(robot.max_velocity, self.max_velocity, strict=True)):
            return f"it covers a robot.max_velocity up to {list(self.max_velocity)}"
        return ""

    def body(self) -> dict[str, object]:
        """The parameter that tells one robot of a kind from another, by name."""
        return {"braking": len(self.braking)}


class RobotParameters(RobotLimits):
    """A wheeled robot."""

    kind: Literal["differential", "omni", "ackermann"] = Field(description="How it can move.")
    footprint: Polygon = Field(
        description="The outline in the base frame, m, as Nav2 writes it; or set `robot_radius`."
    )
    max_velocity: PerAxis = Field(description="Top speed ahead, sideways and turning: m/s, rad/s.")
    braking: PerAxis = Field(description="What it achieves on its worst level floor: m/s², rad/s².")
    latency: Number = Field(
        ge=0.0, le=1.0, description="From a published command to the wheels responding, s."
    )
    min_turning_radius: Number = Field(
        0.0, ge=0.0, le=50.0, description="Of an Ackermann robot, at its rear axle, m."
    )
    max_slope: Number = Field(
        0.0, ge=0.0, le=0.8, description="The steepest ground, assumed when no IMU tells, rad."
    )
    deadband: PerAxis = Field(
        (0.0, 0.0, 0.0), description="The least speeds that the base responds to: m/s, rad/s."
    )
    footprint_topic: OptionalTopic = Field(
        "", description="A `PolygonStamped` that replaces the footprint while running."
    )

    def body(self) -> dict[str, object]:
        return {"footprint": set(self.footprint)}

    @model_validator(mode="after")
    def _check_axes(self) -> "RobotParameters":
        kind = f"when robot.kind is {self.kind}"
        if self.kind != "omni" and self.max_velocity[1] != 0.0:
            raise ValueError(f"robot.max_velocity[1] needs to be 0 {kind}")
        for axis in (0, 1, 2) if self.kind == "omni" else (0, 2):
            for name in ("max_velocity", "braking"):
                if getattr(self, name)[axis] < 0.01:
                    raise ValueError(f"robot.{name}[{axis}] needs a number from 0.01 to 50 {kind}")
            if self.deadband[axis] >= self.max_velocity[axis]:
                raise ValueError(f"robot.deadband[{axis}] needs to be below robot.max_velocity")
        if (self.min_turning_radius > 0.0) != (self.kind == "ackermann"):
            needs = "a number above 0" if self.kind == "ackermann" else "to be 0"
            raise ValueError(f"robot.min_turning_radius needs {needs} {kind}")
        left = self.braking[0] - GRAVITY * math.sin(self.max_slope)
        if left < 0.01:
            raise ValueError("robot.braking cannot stop the robot on a slope of robot.max_slope")
        return self
