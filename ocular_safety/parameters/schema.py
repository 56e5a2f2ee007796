"""The parameters of the stack. All its nodes read the same set."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    model_validator,
)

from ocular_safety.parameters.footprint import parse_footprint

MAX_SOURCES = 8
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def _refuse_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("needs a number")
    return value


def _check_topic(name: str) -> str:
    if not re.fullmatch(rf"/?{_NAME}(/{_NAME})*", name):
        raise ValueError("needs a ROS topic name: letters, digits and _, with / between parts")
    return name


def _check_optional_topic(name: str) -> str:
    return name and _check_topic(name)


Number = Annotated[float, BeforeValidator(_refuse_flag)]
Topic = Annotated[str, AfterValidator(_check_topic)]
OptionalTopic = Annotated[str, AfterValidator(_check_optional_topic)]
AxisValue = Annotated[Number, Field(ge=0.0, le=50.0)]
PerAxis = Annotated[tuple[AxisValue, ...], Field(min_length=3, max_length=3)]
Footprint = Annotated[tuple[tuple[float, float], ...], BeforeValidator(parse_footprint)]


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RobotParameters(Group):
    kind: Literal["differential", "omni"] = Field(description="How the robot can move.")
    footprint: Footprint = Field(description="The outline in the base frame, m, as Nav2 writes it.")
    max_velocity: PerAxis = Field(description="Top speed ahead, sideways and turning: m/s, rad/s.")
    braking: PerAxis = Field(description="What it achieves on its worst floor: m/s², rad/s².")
    latency: Number = Field(
        ge=0.0, le=1.0, description="From a published command to the wheels responding, s."
    )

    @model_validator(mode="after")
    def _check_axes(self) -> "RobotParameters":
        if self.kind == "differential" and self.max_velocity[1] != 0.0:
            raise ValueError("robot.max_velocity[1] needs to be 0 for a differential robot")
        for axis in (0, 2) if self.kind == "differential" else (0, 1, 2):
            for name in ("max_velocity", "braking"):
                if getattr(self, name)[axis] < 0.01:
                    raise ValueError(
                        f"robot.{name}[{axis}] needs a number from 0.01 to 50 "
                        f"when robot.kind is {self.kind}"
                    )
        return self


class SourceParameters(Group):
    type: Literal["scan"] = Field("scan", description="The kind of sensor.")
    topic: Topic = Field("scan", description="Its `LaserScan` topic.")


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


class Parameters(Group):
    robot: RobotParameters
    margin: Number = Field(
        0.05, ge=0.01, le=2.0, description="Clearance kept beyond the calibrated envelope, m."
    )
    bundle: str = Field(
        "", description="A calibration bundle, relative to this file; empty for none."
    )
    risk: Number = Field(
        0.01, ge=0.0001, le=0.5, description="The share of stops that may leave the envelope."
    )
    max_steering: Number = Field(
        0.2,
        ge=0.0,
        le=2.0,
        description="The largest correction off the commanded path: rad/s of turning "
        "(differential) or m/s sideways (omni).",
    )
    cornering_share: Number = Field(
        0.5, ge=0.05, le=1.0, description="The cap on speed × turn rate, as a share of braking."
    )
    creep_speed: Number = Field(
        0.1, ge=0.0, le=0.5, description="The speed allowed into space that was not seen, m/s."
    )
    base_frame_id: str = Field("base_link", min_length=1, description="The footprint's frame.")
    cmd_vel_in_topic: Topic = Field("cmd_vel_smoothed", description="From the controller.")
    cmd_vel_out_topic: Topic = Field("cmd_vel", description="To the robot.")
    cmd_vel_in_stamped: StrictBool = Field(True, description="`TwistStamped`, or else `Twist`.")
    cmd_vel_out_stamped: StrictBool = Field(True, description="`TwistStamped`, or else `Twist`.")
    odom_topic: Topic = Field("odom", description="`Odometry` from the wheels.")
    imu_topic: OptionalTopic = Field("", description="An `Imu`; empty for none.")
    reference_odom_topic: OptionalTopic = Field(
        "", description="`Odometry` that a skid does not fool (lidar, visual); empty for none."
    )
    tf_topic: Topic = Field("tf", description="Moving transforms.")
    tf_static_topic: Topic = Field("tf_static", description="Fixed transforms.")
    command_timeout: Number = Field(
        0.3, ge=0.02, le=5.0, description="How long a command stands, s."
    )
    stop_pub_timeout: Number = Field(
        1.0, ge=0.05, le=3600.0, description="How long zeros are sent after that, s."
    )
    source_timeout: Number = Field(
        0.3, ge=0.02, le=5.0, description="The age at which a scan or odometry stops the robot, s."
    )
    context_timeout: Number = Field(
        0.6, ge=0.1, le=10.0, description="The age at which a view of the floor is dropped, s."
    )
    calibration_timeout: Number = Field(
        1.5, ge=0.75, le=60.0, description="How long the calibration node may be silent, s."
    )
    use_sim_time: StrictBool = Field(False, description="Take the time from `/clock`.")
    camera: CameraParameters = CameraParameters()
    # In a file, `observation_sources` lists names, and each name is a group of its own.
    sources: dict[str, SourceParameters] = Field(min_length=1, max_length=MAX_SOURCES)

    @model_validator(mode="after")
    def _check_wiring(self) -> "Parameters":
        if self.cmd_vel_in_topic.lstrip("/") == self.cmd_vel_out_topic.lstrip("/"):
            raise ValueError("cmd_vel_in_topic and cmd_vel_out_topic need to differ")
        if self.reference_odom_topic == self.odom_topic:
            raise ValueError("reference_odom_topic needs to differ from odom_topic, or be empty")
        return self
