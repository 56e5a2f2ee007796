"""Where `robot.kind` is chosen: one of those built in, or a `Kind` elsewhere as `module:name`.

The parts are given by name, so that a process imports only those of its own robot.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ocular_safety.errors import InputError
from ocular_safety.parameters.arm import ArmParameters, ArmRobot
from ocular_safety.parameters.robot import RobotLimits, RobotParameters
from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.plugins import PLUGIN_NAME, load_plugin


@dataclass(frozen=True)
class Kind:
    schema: type[StackParameters]
    senses: str  # a `Sensing`, which holds the `Robot`
    ports: str  # a `StackPorts`
    inputs: str  # connects the ports to a filter
    warm_up: str = ""  # compiles the kernels of the senses and the robot
    markers: str = ""  # draws it for RViz
    stops: str = "ocular_safety.reports.stops:of_any_kind"  # what `check` shows
    nodes: Mapping[str, str] = field(default_factory=dict)  # in place of the usual ones


WHEELED = Kind(
    schema=Parameters,
    senses="ocular_safety.sensing.senses:Senses",
    warm_up="ocular_safety.sensing.warm_up:compile_kernels",
    ports="ocular_safety.stack.ports:Ports",
    inputs="ocular_safety.stack.filter_inputs:filter_inputs",
    markers="ocular_safety.ros.markers:Markers",
    stops="ocular_safety.reports.stops:of_wheels",
)
ARM = Kind(
    schema=ArmParameters,
    senses="ocular_safety.sensing.arm.senses:ArmSenses",
    warm_up="ocular_safety.sensing.arm.senses:compile_kernels",
    ports="ocular_safety.stack.arm.ports:ArmPorts",
    inputs="ocular_safety.stack.arm.ports:filter_inputs",
    markers="ocular_safety.ros.arm_markers:ArmMarkers",
    stops="ocular_safety.reports.stops:of_arm",
    nodes={
        "safety_context": "ocular_safety.stack.arm.payload_node:PayloadNode",
        "safety_clouds": "ocular_safety.stack.arm.reducer_node:ArmReducerNode",
        "safety_calibration": "ocular_safety.stack.arm.calibration_node:ArmCalibrationNode",
    },
)
KINDS = {"differential": WHEELED, "omni": WHEELED, "ackermann": WHEELED, "arm": ARM}
# As a bundle keeps it. Of any other kind it keeps the limits, so that opening it imports nothing.
AnyRobot = RobotParameters | ArmRobot | RobotLimits


def kind_named(name: str) -> Kind:
    if name in KINDS:
        return KINDS[name]
    if not re.match(PLUGIN_NAME, name):
        raise InputError(f"robot.kind needs {' or '.join(KINDS)} or module:name, not {name!r:.80}")
    kind: Kind = load_plugin("robot.kind", name, Kind)
    return kind


def kind_of(parameters: StackParameters) -> Kind:
    return kind_named(parameters.robot.kind)
