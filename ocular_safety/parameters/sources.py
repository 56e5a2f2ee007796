"""The sensors: one group for each name in `observation_sources`, and the camera."""

from typing import Literal

from pydantic import Field, StrictBool, model_validator

from ocular_safety.parameters.types import Group, Number, OptionalPlugin, OptionalTopic, Topic


class SourceParameters(Group):
    type: Literal["scan", "pointcloud", "range"] = Field(
        "scan", description="`LaserScan`, `PointCloud2` or `Range`."
    )
    topic: Topic = Field("scan", description="Its topic.")
    converter: OptionalPlugin = Field(
        "", description="A `Converter` from another type of message into the one that `type` says."
    )
    source_timeout: Number = Field(
        0.0, ge=0.0, le=5.0, description="Its own timeout, s; 0 takes the common one."
    )
    min_height: Number = Field(
        0.05,
        ge=-5.0,
        le=5.0,
        description="A cloud's points count from this z in the base frame, m,",
    )
    max_height: Number = Field(0.5, ge=-5.0, le=10.0, description="up to this one, m.")
    min_range: Number = Field(
        0.0, ge=0.0, le=5.0, description="Returns nearer to the sensor than this are dropped, m."
    )
    invalid_is_free: StrictBool = Field(
        False, description="The driver reports no return as NaN or 0, also for a whole message."
    )
    sees_body: StrictBool = Field(
        False, description="A scan's returns from inside the footprint are the robot's own body."
    )

    @model_validator(mode="after")
    def _check_band(self) -> "SourceParameters":
        if self.min_height >= self.max_height:
            raise ValueError("min_height needs to be below max_height")
        return self


class CameraParameters(Group):
    topic: OptionalTopic = Field(
        "", description="An `Image` of floor labels, or in colour for a model; empty for none."
    )
    info_topic: Topic = Field("camera/camera_info", description="Its `CameraInfo`.")
    depth_topic: OptionalTopic = Field(
        "", description="Depth registered to that image; empty takes the ground to be flat."
    )
    ground_height: Number = Field(
        0.0, ge=-5.0, le=0.0, description="The floor's z in the base frame, m."
    )
    segmentation_model: str = Field(
        "", description="An ONNX model that labels colour images, relative to this file."
    )
    temperature: Number = Field(
        1.0, ge=0.01, le=100.0, description="Divides its logits; `fit-temperature` finds it."
    )
    min_confidence: Number = Field(
        0.8, ge=0.0, le=1.0, description="A pixel that it is less sure of counts as unknown."
    )
