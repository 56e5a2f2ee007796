"""Zones around the robot, one group for each name in `polygons`, as in the Collision Monitor."""

from typing import Literal

from pydantic import Field, StrictBool, model_validator

from ocular_safety.parameters.types import Count, Group, Number, OptionalPolygon


class ZoneParameters(Group):
    type: Literal["polygon", "circle"] = Field("polygon", description="Its shape.")
    points: OptionalPolygon = Field((), description="A polygon's corners in the base frame, m.")
    radius: Number = Field(0.0, ge=0.0, le=20.0, description="A circle's, m.")
    action_type: Literal["stop", "slowdown", "limit"] = Field(
        description="What it does; `stop` only stops a command that closes on its points."
    )
    min_points: Count = Field(4, ge=1, le=100_000, description="How many points trigger it.")
    slowdown_ratio: Number = Field(0.5, ge=0.0, le=1.0, description="The factor of `slowdown`.")
    linear_limit: Number = Field(0.5, ge=0.0, le=50.0, description="The cap of `limit`, m/s.")
    angular_limit: Number = Field(0.5, ge=0.0, le=50.0, description="The same, rad/s.")
    enabled: StrictBool = Field(True, description="False switches it off.")

    @model_validator(mode="after")
    def _check_shape(self) -> "ZoneParameters":
        if self.type == "polygon" and not self.points:
            raise ValueError("points needs a polygon")
        if self.type == "circle" and self.radius < 0.01:
            raise ValueError("radius needs a number from 0.01 to 20")
        return self
