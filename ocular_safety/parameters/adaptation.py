"""How the stack keeps up with a changing robot and floor."""

from pydantic import Field, StrictBool

from ocular_safety.parameters.types import Group


class AdaptationParameters(Group):
    enabled: StrictBool = Field(
        True, description="Learn from the robot's response, and update the thresholds in service."
    )
