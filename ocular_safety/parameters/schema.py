"""The parameters of the stack. All its nodes read the same set."""

import os
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, StrictBool, model_validator

from ocular_safety.parameters.adaptation import AdaptationParameters
from ocular_safety.parameters.people import PeopleParameters
from ocular_safety.parameters.robot import RobotLimits, RobotParameters
from ocular_safety.parameters.sources import CameraParameters, SourceParameters
from ocular_safety.parameters.types import Group, Needs, NodeName, Number, OptionalTopic, Topic
from ocular_safety.parameters.zones import ZoneParameters
from ocular_safety.plugins import PLUGIN_NAME

FILTER_NODE = "safety_filter"
RISK_MEASURES = "conformal", "gaussian", "cvar", "wasserstein", "scenario"
RiskMeasureName = Annotated[
    str,
    Field(pattern=f"^({'|'.join(RISK_MEASURES)})$|{PLUGIN_NAME}"),
    Needs(" or ".join([*RISK_MEASURES, "module:name"])),
]


class StackParameters(Group):
    """What every kind of robot has."""

    may_be_empty: ClassVar[tuple[str, ...]] = ()  # fields that need an entry in other kinds
    robot: RobotLimits
    margin: Number = Field(
        0.05, ge=0.01, le=2.0, description="Clearance kept beyond the calibrated envelope, m."
    )
    docking_margin: Number = Field(
        0.02, ge=0.01, le=2.0, description="The margin while `docking_topic` says true, m."
    )
    bundle: str = Field(
        "", description="A calibration bundle, relative to this file; empty for none."
    )
    risk: Number = Field(
        0.01, ge=0.0001, le=0.5, description="The share of stops that may leave the envelope."
    )
    risk_measure: RiskMeasureName = Field(
        "conformal", description="Any but `conformal` may raise the thresholds, never lower them."
    )
    max_steering: Number = Field(
        0.2,
        ge=0.0,
        le=2.0,
        description="The largest correction off the commanded path: rad/s of turning "
        "or, for an omnidirectional robot, m/s sideways.",
    )
    base_frame_id: str = Field("base_link", min_length=1, description="The footprint's frame.")
    cmd_vel_in_topic: Topic = Field("cmd_vel_smoothed", description="From the controller.")
    cmd_vel_out_topic: Topic = Field("cmd_vel", description="To the robot.")
    hold_topic: OptionalTopic = Field("", description="A `Bool`; true holds the robot at rest.")
    docking_topic: OptionalTopic = Field("", description="A `Bool`; true selects `docking_margin`.")
    state_topic: OptionalTopic = Field(
        "", description="Where to send a `CollisionMonitorState`; empty for nowhere."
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
        0.0,
        ge=0.0,
        le=5.0,
        description="The age at which a sensor or odometry stops the robot, s; "
        "0 follows each one's measured rate.",
    )
    max_source_timeout: Number = Field(
        1.0, ge=0.1, le=5.0, description="The cap on a timeout that follows the rate, s."
    )
    context_timeout: Number = Field(
        0.6, ge=0.1, le=10.0, description="The age at which a view of the floor is dropped, s."
    )
    calibration_timeout: Number = Field(
        1.5, ge=0.75, le=60.0, description="How long the calibration node may be silent, s."
    )
    use_sim_time: StrictBool = Field(False, description="Take the time from `/clock`.")
    shadow: StrictBool = Field(
        False, description="Pass every command unchanged, and only report what would be done."
    )
    enabled: StrictBool = Field(
        True, description="False passes commands unchecked; `~/toggle` sets it too."
    )
    node_name: NodeName = Field(
        FILTER_NODE, description="The filter's; Nav2's bringup expects `collision_monitor`."
    )
    autostart: StrictBool = Field(
        True, description="Activate at once; false waits for a lifecycle manager."
    )
    watchdog: StrictBool = Field(
        True, description="Run a process that sends zeros if the filter dies."
    )
    recording_folder: Annotated[str, AfterValidator(os.path.expanduser)] = Field(
        "~/.ros/ocular_safety",
        validate_default=True,
        description="For a short bag around each fault; empty for none.",
    )
    adaptation: AdaptationParameters = AdaptationParameters.model_validate({})
    # In a file, `observation_sources` and `polygons` list names, and each name is a group.
    sources: dict[str, SourceParameters]

    @property
    def longest_timeout(self) -> float:
        """The greatest age that odometry can have without stopping the robot, s."""
        return self.source_timeout or self.max_source_timeout

    @model_validator(mode="after")
    def _check_wiring(self) -> "StackParameters":
        if self.cmd_vel_in_topic.lstrip("/") == self.cmd_vel_out_topic.lstrip("/"):
            raise ValueError("cmd_vel_in_topic and cmd_vel_out_topic need to differ")
        return self


class Parameters(StackParameters):
    """Of a wheeled robot."""

    robot: RobotParameters
    robot_radius: Number = Field(
        0.0, ge=0.0, le=10.0, description="A round robot's radius, in place of a footprint, m."
    )
    cornering_share: Number = Field(
        0.5, ge=0.05, le=1.0, description="The cap on speed × turn rate, as a share of braking."
    )
    creep_speed: Number = Field(
        0.1, ge=0.0, le=0.5, description="The speed allowed into space that was not seen, m/s."
    )
    cmd_vel_in_stamped: StrictBool = Field(True, description="`TwistStamped`, or else `Twist`.")
    cmd_vel_out_stamped: StrictBool = Field(True, description="`TwistStamped`, or else `Twist`.")
    odom_topic: Topic = Field("odom", description="`Odometry` from the wheels.")
    imu_topic: OptionalTopic = Field("", description="An `Imu`; empty for none.")
    reference_odom_topic: OptionalTopic = Field(
        "", description="`Odometry` that a skid does not fool (lidar, visual); empty for none."
    )
    camera: CameraParameters = CameraParameters.model_validate({})
    people: PeopleParameters = PeopleParameters.model_validate({})
    zones: dict[str, ZoneParameters]

    @model_validator(mode="after")
    def _check_odometry(self) -> "Parameters":
        if self.reference_odom_topic == self.odom_topic:
            raise ValueError("reference_odom_topic needs to differ from odom_topic, or be empty")
        return self
