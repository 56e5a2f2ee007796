"""An arm's topics, and what its filter senses and learns from."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.sensors import Command
from ocular_safety.sensing.arm.joints import places
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.motion_inputs import mount_inputs
from ocular_safety.stack.ports import (
    CALIBRATION,
    DYNAMICS,
    JOINT_COMMAND_TYPES,
    JOINT_STATE,
    WRENCH,
    StackPorts,
    reduced_ports,
)

if TYPE_CHECKING:
    from ocular_safety.filter.safety_filter import SafetyFilter
    from ocular_safety.sensing.arm.senses import ArmSenses


class ArmPorts(StackPorts):
    def __init__(self, parameters: ArmParameters) -> None:
        types = parameters.cmd_vel_in_type, parameters.cmd_vel_out_type
        super().__init__(parameters, *(JOINT_COMMAND_TYPES[name] for name in types))
        self._joints = parameters.robot.joints
        self.reduced = reduced_ports(parameters, "ocular_safety/msg/ArmView")
        self.joint_states = Port(parameters.joint_states_topic, JOINT_STATE)
        self.wrench = Port(parameters.contact.wrench_topic, WRENCH)

    def velocity(self, command: Command) -> Floats:
        """A joint that a message leaves out is to rest."""
        names, given = command.names or self._joints, command.velocity
        if len(given) != len(names):
            raise InputError(f"the command has {len(given)} velocities for {len(names)} joints")
        if names == self._joints:
            return given
        if (is_foreign := (places(names, self._joints) < 0) & (given != 0.0)).any():
            name = names[is_foreign.argmax()]
            raise InputError(f"the command moves {name!r:.80}, which is not in robot.joints")
        return np.append(given, 0.0)[places(self._joints, names)]

    def command(self, stamp: float, velocity: Floats) -> Command:
        return Command(stamp, velocity, self._frame, self._joints)


def filter_inputs(
    ports: ArmPorts, safety: "SafetyFilter[ArmParameters, ArmSenses]"
) -> list[tuple[Port, Handler]]:
    senses, knowledge = safety.senses, safety.knowledge

    def on_source(name: str, now: float, cloud: Any) -> None:
        senses.on_scan(now, name, cloud)

    timed: list[tuple[Port, Handler]] = [
        (ports.joint_states, senses.on_joint_state),
        (ports.wrench, senses.on_wrench),
        *((port, functools.partial(on_source, name)) for name, port in ports.reduced.items()),
        (DYNAMICS, knowledge.on_dynamics),
        (CALIBRATION, knowledge.on_calibration),
    ]
    return [
        *((port, safety.in_time(handler)) for port, handler in timed),
        *mount_inputs(ports, senses.frames),
    ]
