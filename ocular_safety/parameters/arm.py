"""The parameters of an arm. Lists with one entry a joint follow the order of `robot.joints`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, StrictStr, model_validator

from ocular_safety.parameters.robot import RobotLimits
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.parameters.types import Count, Group, Needs, Number, OptionalTopic, Topic

MAX_JOINTS = 12
MAX_SPHERES = 128

CommandType = Literal["JointJog", "Float64MultiArray", "JointTrajectory"]
PerJoint = Annotated[
    tuple[Annotated[Number, Field(ge=0.01, le=1000.0)], ...],
    Needs("a number from 0.01 to 1000 for each joint"),
]
Box = Annotated[
    tuple[Annotated[Number, Field(ge=-100.0, le=100.0)], ...],
    Needs("the least x, y, z and then the greatest, from -100 to 100"),
]
Joints = Annotated[
    tuple[StrictStr, ...],
    Field(min_length=1, max_length=MAX_JOINTS),
    Needs(f"a list of 1 to {MAX_JOINTS} names"),
]
Offset = Annotated[
    tuple[Annotated[Number, Field(ge=-5.0, le=5.0)], ...],
    Field(min_length=3, max_length=3),
    Needs("three numbers from -5 to 5"),
]
LinkPairs = Annotated[tuple[StrictStr, ...], Needs('a list like `["link_a link_b"]`')]


def _check_box(name: str, box: tuple[float, ...]) -> None:
    if box and not (len(box) == 6 and all(box[axis] < box[axis + 3] for axis in range(3))):
        raise ValueError(f"{name} needs six numbers: the least x, y, z, and then greater ones")


class ArmRobot(RobotLimits):
    kind: Literal["arm"] = Field(description="A chain of joints on a fixed base.")
    urdf: str = Field(
        min_length=1, description="Its description, relative to this file or as `package://`."
    )
    joints: Joints = Field(description="Those that are commanded, in the order of an array.")
    tool_frame: str = Field(min_length=1, description="The link that holds the payload or tool.")
    tool_offset: Offset = Field((0.0, 0.0, 0.0), description="The tool point in that frame, m.")
    max_velocity: PerJoint = Field(description="Top speeds, within the URDF's: rad/s or m/s.")
    braking: PerJoint = Field(
        description="What each joint achieves in its worst pose with `max_payload`: rad/s², m/s²."
    )
    latency: Number = Field(
        ge=0.0, le=0.5, description="From a published command to the joints responding, s."
    )
    max_payload: Number = Field(0.0, ge=0.0, le=2000.0, description="The rated payload, kg.")
    payload_radius: Number = Field(
        0.0,
        ge=0.0,
        le=2.0,
        description="Of a ball around the tool point that holds any payload, m.",
    )
    spheres: Count = Field(
        64, ge=1, le=MAX_SPHERES, description="How many to fit; more fit closer and take longer."
    )
    ignored_pairs: LinkPairs = Field((), description="Links that may touch each other.")

    def body(self) -> dict[str, object]:
        return {"joints": self.joints}

    @model_validator(mode="after")
    def _check_joints(self) -> "ArmRobot":
        if len(set(self.joints)) < len(self.joints):
            raise ValueError("robot.joints names a joint twice")
        for name in ("max_velocity", "braking"):
            if len(getattr(self, name)) != len(self.joints):
                raise ValueError(f"robot.{name} needs {len(self.joints)} numbers, one a joint")
        return self


class ContactParameters(Group):
    region: Box = Field((), description="Where the tool may touch, in the base frame, m.")
    wrench_topic: OptionalTopic = Field(
        "", description="A `WrenchStamped` of the forces on the tool, without its weight."
    )
    max_force: Number = Field(20.0, ge=0.1, le=10000.0, description="The force limit, N.")
    max_stiffness: Number = Field(
        20000.0, ge=10.0, le=1e7, description="Of the stiffest contact, arm included, N/m."
    )
    min_stiffness: Number = Field(
        1000.0, ge=1.0, le=1e7, description="No contact is taken to be softer than this, N/m."
    )
    force_noise: Number = Field(
        0.2, ge=0.001, le=100.0, description="The wrench's standard deviation, N."
    )
    force_error: Number = Field(
        0.0,
        ge=0.0,
        le=10000.0,
        description="Kept below the limit, N; `calibrate-contact` finds it.",
    )

    @model_validator(mode="after")
    def _check_region(self) -> "ContactParameters":
        _check_box("contact.region", self.region)
        if self.min_stiffness > self.max_stiffness:
            raise ValueError("contact.min_stiffness needs to be at most contact.max_stiffness")
        if self.force_error >= self.max_force:
            raise ValueError("contact.force_error needs to be below contact.max_force")
        if bool(self.region) != bool(self.wrench_topic):
            raise ValueError("contact.region and contact.wrench_topic need each other")
        return self


class ArmParameters(StackParameters):
    may_be_empty: ClassVar[tuple[str, ...]] = ("sources",)
    robot: ArmRobot
    margin: Number = Field(
        0.03, ge=0.01, le=2.0, description="Clearance kept around the links' spheres, m."
    )
    self_margin: Number = Field(
        0.01, ge=0.0, le=0.5, description="Clearance kept between the spheres of two links, m."
    )
    body_padding: Number = Field(
        0.015, ge=0.0, le=0.5, description="A cloud's points this near a link are the arm's own, m."
    )
    cloud_resolution: Number = Field(
        0.004, ge=0.0, le=0.2, description="Between neighbouring points of the coarsest cloud, rad."
    )
    creep_speed: Number = Field(
        0.1, ge=0.0, le=100.0, description="At which a link may enter space that was not seen, m/s."
    )
    joint_margin: Number = Field(
        0.05, ge=0.001, le=1.0, description="Kept from each joint's limits: rad or m."
    )
    workspace: Box = Field((), description="A box in the base frame that the arm stays in, m.")
    max_steering: Number = Field(
        0.2, ge=0.0, le=2.0, description="The largest correction off the commanded path, a joint."
    )
    base_frame_id: str = Field(
        "base_link", min_length=1, description="A link of the URDF that no joint moves."
    )
    cmd_vel_in_type: CommandType = Field("JointJog", description="From the controller.")
    cmd_vel_out_type: CommandType = Field("Float64MultiArray", description="To the robot.")
    joint_states_topic: Topic = Field(
        "joint_states", description="A `JointState` with velocities; efforts tell the payload."
    )
    contact: ContactParameters = ContactParameters.model_validate({})

    @model_validator(mode="after")
    def _check_arm(self) -> "ArmParameters":
        _check_box("workspace", self.workspace)
        if self.body_padding >= min(
            self.margin, self.docking_margin if self.docking_topic else self.margin
        ):
            raise ValueError(
                "body_padding needs to be below the margins, or it would hide obstacles"
            )
        for name, source in self.sources.items():
            if source.type != "pointcloud":
                raise ValueError(f"{name}.type needs to be pointcloud when robot.kind is arm")
        return self
