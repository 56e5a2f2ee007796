"""The one place where `robot.kind` is chosen.

The parts are given by name, so that a process imports only those of its own robot.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ocular_safety.parameters.arm import ArmParameters, ArmRobot
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.parameters.schema import Parameters, StackParameters


@dataclass(frozen=True)
class Kind:
    schema: type[StackParameters]
    senses: str  # a `Sensing`, which holds the `Robot`
    warm_up: str  # compiles the kernels of those two
    ports: str  # a `StackPorts`
    inputs: str  # connects the ports to a filter
    markers: str  # draws it for RViz
    nodes: Mapping[str, str] = field(default_factory=dict)  # in place of the usual ones


WHEELED = Kind(
    schema=Parameters,
    senses="ocular_safety.sensing.senses:Senses",
    warm_up="ocular_safety.sensing.warm_up:compile_kernels",
    ports="ocular_safety.stack.ports:Ports",
    inputs="ocular_safety.stack.filter_inputs:filter_inputs",
    markers="ocular_safety.ros.markers:Markers",
)
ARM = Kind(
    schema=ArmParameters,
    senses="ocular_safety.sensing.arm.senses:ArmSenses",
    warm_up="ocular_safety.sensing.arm.senses:compile_kernels",
    ports="ocular_safety.stack.arm.ports:ArmPorts",
    inputs="ocular_safety.stack.arm.ports:filter_inputs",
    markers="ocular_safety.ros.arm_markers:ArmMarkers",
    nodes={
        "safety_context": "ocular_safety.stack.arm.payload_node:PayloadNode",
        "safety_calibration": "ocular_safety.stack.arm.calibration_node:ArmCalibrationNode",
    },
)
KINDS = {"differential": WHEELED, "omni": WHEELED, "ackermann": WHEELED, "arm": ARM}
AnyRobot = RobotParameters | ArmRobot  # as a bundle keeps it


def kind_of(parameters: StackParameters) -> Kind:
    return KINDS[parameters.robot.kind]
