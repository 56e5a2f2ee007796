"""A simulated arm as a node: commands in, and sensors out, with noise and delay."""

from collections import deque

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointState, Wrench
from ocular_safety.records.sensors import Cloud, Command
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.simulation.arm import scenes
from ocular_safety.simulation.arm.cameras import Cameras
from ocular_safety.simulation.arm.physics import ArmPhysics
from ocular_safety.simulation.simulator import COLLISIONS
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.ports import CLOCK

TRUTH = Port("simulation/joints", "sensor_msgs/msg/JointState")
TICK = 0.01  # s; a command takes one to reach the motors
_TICKS_PER_CLOUD, _CLOUD_DELAY = 10, 3
_NOISE = np.array([[1e-5], [2e-3], [0.1]])  # of positions, velocities and torques
_FORCE_NOISE = 0.2  # N
_SAME_COLLISION = 0.5  # s


class ArmSimulator(Component):
    """Keeps its own time. Like ros2_control's forward controllers, it holds a command for ever."""

    period = TICK

    def __init__(
        self, parameters: ArmParameters, scene: scenes.Scene | str, seed: int, gui: bool = False
    ) -> None:
        """`scene` may be the name of a function in `scenes`."""
        made = getattr(scenes, scene)(parameters, seed) if isinstance(scene, str) else scene
        self._random, self._ports = np.random.default_rng([seed, 1]), ArmPorts(parameters)
        self.physics, self._parameters = ArmPhysics(parameters, made, gui), parameters
        self._cameras = None
        if len(made.boxes):
            self._cameras = Cameras(parameters, self.physics, made.boxes, self._random)
        self._arriving: Floats = np.zeros(len(made.start))
        self._target: Floats = self._arriving
        self._clouds = deque[tuple[int, Port, Cloud]]()
        self._ticks = self.collisions = 0
        self.has_met_limit, self.impact_speed, self.greatest_force = False, 0.0, 0.0
        self._touched_at, ports = -np.inf, self._ports
        sensors = [ports.joint_states, ports.wrench, *ports.sources.values()]
        outputs = [
            CLOCK,
            COLLISIONS,
            TRUTH,
            ports.tf_static,
            *(port for port in sensors if port.topic),
        ]
        super().__init__([(ports.command_out, self._on_command)], outputs)

    def tick(self, now: float) -> None:
        physics, ports, before = self.physics, self._ports, self.physics.state
        physics.drive(self._target, TICK)
        self._target, self._ticks = self._arriving, self._ticks + 1
        time = self._ticks * TICK
        self.send(CLOCK, time)
        self.send(TRUTH, JointState(time, self._parameters.robot.joints, *physics.state))
        self._judge(time, before)
        if ports.wrench.topic:
            x, y, z = self._random.normal(0.0, _FORCE_NOISE, 3).tolist()
            self.send(ports.wrench, Wrench(time, "", (x, y, z + physics.force)))
        readings = physics.state + _NOISE * self._random.standard_normal(physics.state.shape)
        self.send(ports.joint_states, JointState(time, self._parameters.robot.joints, *readings))
        if self._cameras:
            self._look(self._cameras, time)

    def close(self, now: float) -> None:
        self.physics.close()

    def _look(self, cameras: Cameras, time: float) -> None:
        if self._ticks == 1:
            self.send(self._ports.tf_static, cameras.mounts)
        for number, (name, port) in enumerate(self._ports.sources.items()):
            if (self._ticks - 1 - 3 * number) % _TICKS_PER_CLOUD == 0:
                self._clouds.append((self._ticks + _CLOUD_DELAY, port, cameras.cloud(name, time)))
        while self._clouds and self._clouds[0][0] <= self._ticks:
            self.send(*self._clouds.popleft()[1:])

    def _judge(self, time: float, before: Floats) -> None:
        physics = self.physics
        self.has_met_limit |= physics.is_at_limit()
        self.greatest_force = max(self.greatest_force, abs(physics.force))
        if physics.is_touching():
            if not self.collisions:
                self.impact_speed = tool_speed(self._parameters, before[0], before[1])
            if time - self._touched_at > _SAME_COLLISION:
                self.collisions += 1
                self.send(COLLISIONS, self.collisions)
            self._touched_at = time

    def _on_command(self, now: float, command: Command) -> None:
        self._arriving = self._ports.velocity(command)


def tool_speed(parameters: ArmParameters, position: Floats, velocity: Floats) -> float:
    return float(np.linalg.norm(velocity @ body_of(parameters).tool_at(position)[1]))
