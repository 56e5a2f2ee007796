"""How the stack keeps up with a changing robot and floor."""

import os
from typing import Annotated

from pydantic import AfterValidator, Field, StrictBool

from ocular_safety.parameters.types import Group, Number, OptionalTopic


class AdaptationParameters(Group):
    enabled: StrictBool = Field(
        True, description="Learn from the robot's response, and update the thresholds in service."
    )
    trust_distance: Number = Field(
        5.0,
        ge=0.0,
        le=1000.0,
        description="How far grip that the robot has shown is relied on, m; 0 for never.",
    )
    probing: StrictBool = Field(
        False, description="Tap the brakes to test untried ground before an obstacle."
    )
    floor: str = Field(
        "", description="Without a camera: the bundle's floor that it is on; empty for the worst."
    )
    floor_topic: OptionalTopic = Field("", description="A `String` that names that floor anew.")
    state_folder: Annotated[str, AfterValidator(os.path.expanduser)] = Field(
        "~/.ros/ocular_safety_state",
        validate_default=True,
        description="For what was learned, unless `use_sim_time` is true; empty for nowhere.",
    )
