"""Controllers that know nothing of safety."""

import math

import numpy as np
import pinocchio

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointState, Wrench
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.simulation.arm import scenes
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component, Handler, Port

_ASSUMED_BRAKING = 25.0  # rad/s²
_APPROACH_GAIN = 12.0  # 1/s
_SEATED = 14.0  # N


def resolved(jacobian: Floats, velocity: Floats) -> Floats:
    """The least joint velocity that gives `velocity`. `jacobian` has a row for each joint."""
    damped = jacobian.T @ jacobian + 1e-4 * np.eye(len(velocity))
    return np.array(jacobian @ np.linalg.solve(damped, velocity))


class Controller(Component):
    """Answers each joint state from `starts_at` on."""

    starts_at = 0.0

    def __init__(
        self, parameters: ArmParameters, is_filtered: bool, *inputs: tuple[Port, Handler]
    ) -> None:
        self._ports = ports = ArmPorts(parameters)
        self._output = ports.command_in if is_filtered else ports.command_out
        self.body, self.top_speeds = body_of(parameters), np.array(parameters.robot.max_velocity)
        super().__init__([(ports.joint_states, self._on_state), *inputs], [self._output])

    def wish(self, time: float, position: Floats) -> Floats:
        raise NotImplementedError

    def at_top_speed(self, direction: Floats) -> Floats:
        scaled = direction / max(np.abs(direction / self.top_speeds).max(), 1e-9)
        return np.array(scaled.clip(-self.top_speeds, self.top_speeds))  # against rounding

    def _on_state(self, now: float, state: JointState) -> None:
        if state.stamp >= self.starts_at:
            velocity = self.wish(state.stamp - self.starts_at, state.position)
            self.send(self._output, self._ports.command(state.stamp, velocity))


class Reacher(Controller):
    """Goes straight to the goal of `table`, and takes no account of the load."""

    def __init__(self, parameters: ArmParameters, is_filtered: bool) -> None:
        super().__init__(parameters, is_filtered)
        self._goal = np.array(scenes.table(parameters, 0).goal)

    def wish(self, time: float, position: Floats) -> Floats:
        way = self._goal - position
        fastest, distance = self.at_top_speed(way), float(np.linalg.norm(way))
        speed = min(math.sqrt(2.0 * _ASSUMED_BRAKING * distance), _APPROACH_GAIN * distance)
        return fastest * min(speed / float(np.linalg.norm(fastest)), 1.0)


class Inserter(Controller):
    """Pushes the peg straight down at one speed until it feels the bottom."""

    def __init__(self, parameters: ArmParameters, is_filtered: bool, speed: float) -> None:
        super().__init__(parameters, is_filtered, (ArmPorts(parameters).wrench, self._on_wrench))
        self._data, self._twist = self.body.model.createData(), np.array([0, 0, -speed, 0, 0, 0])
        self.seated_at = math.inf

    def wish(self, time: float, position: Floats) -> Floats:
        if self.seated_at < math.inf:
            return np.zeros_like(position)
        turning = pinocchio.computeJointJacobians(self.body.model, self._data, position)[3:].T
        return resolved(np.hstack([self.body.tool_at(position)[1], turning]), self._twist)

    def _on_wrench(self, now: float, wrench: Wrench) -> None:
        if wrench.force[2] >= _SEATED:
            self.seated_at = min(self.seated_at, wrench.stamp - self.starts_at)
