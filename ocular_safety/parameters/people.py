"""How moving obstacles are tracked and predicted."""

from pydantic import Field

from ocular_safety.parameters.types import Group, OptionalTopic


class PeopleParameters(Group):
    topic: OptionalTopic = Field("", description="Tracks from your own tracker; empty for none.")
