"""How moving obstacles are tracked and predicted."""

from pydantic import Field, StrictBool

from ocular_safety.parameters.types import Group, Number, OptionalTopic

MAX_DEVIATION = 3.0  # m/s


class PeopleParameters(Group):
    from_scans: StrictBool = Field(True, description="Track what moves in the scans.")
    topic: OptionalTopic = Field("", description="`Tracks` from your own tracker; empty for none.")
    model: str = Field(
        "",
        description="An ONNX model that predicts paths, relative to this file; "
        "empty for constant velocity.",
    )
    risk_share: Number = Field(
        0.5, ge=0.05, le=0.95, description="The part of `risk` that is theirs while any is in view."
    )
    deviation: Number = Field(
        1.4,
        ge=0.1,
        le=MAX_DEVIATION,
        description="How fast a region grows around a predicted path, m/s; misses raise it.",
    )
    hidden_speed: Number = Field(
        0.0,
        ge=0.0,
        le=10.0,
        description="Of whatever may step out of unseen space, m/s; 0 assumes that nothing does.",
    )
