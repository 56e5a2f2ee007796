"""The robot's body in PyBullet. Skids come from the contact between wheel and floor."""

import math

import numpy as np
import pybullet

from ocular_safety.records.sensors import Quaternion, Triple
from ocular_safety.robots.planar.poses import compose
from ocular_safety.simulation.chassis import WHEEL_PLACES, load_robot
from ocular_safety.simulation.scenery import Scenery
from ocular_safety.simulation.world import FLOORS, World

GRAVITY = 9.81
_STEP = 0.005  # s
_WHEEL_RADIUS = 0.07  # m
_WHEELS_MASS = 4.0 * (0.5 + 0.02 / _WHEEL_RADIUS**2)  # kg, with their inertia, as in the URDF
_TRACK = 0.68  # m; twice what the wheels stand apart, as is usual for skid steering
_idle_clients: list[int] = []  # connecting takes as long as a second of driving


def _headless_client() -> int:
    try:
        return _idle_clients.pop()
    except IndexError:
        return int(pybullet.connect(pybullet.DIRECT))


class Physics:
    def __init__(self, world: World, random: np.random.Generator, gui: bool = False) -> None:
        self._gui = gui
        self.client = client = pybullet.connect(pybullet.GUI) if gui else _headless_client()
        if client < 0:
            raise OSError("PyBullet could not start; its window needs a display")
        pybullet.setGravity(0.0, 0.0, -GRAVITY, physicsClientId=client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=_STEP, deterministicOverlappingPairs=1, physicsClientId=client
        )
        self.scenery = Scenery(world, client, gui)
        self.patches = [
            (patch.box, patch.friction or random.uniform(*FLOORS[patch.floor].friction))
            for patch in world.patches
        ]
        self._robot = load_robot(world, client)
        pybullet.changeDynamics(
            self._robot, -1, linearDamping=0.0, angularDamping=0.0, physicsClientId=client
        )
        if gui:
            middle = (*np.add(world.start[:2], world.goal) / 2.0, 0.0)
            pybullet.resetDebugVisualizerCamera(6.0, 0.0, -50.0, middle, physicsClientId=client)
        self._body, self._changes, self._time = world.body, world.changes, 0.0
        self._mass, _, self._inertia = pybullet.getDynamicsInfo(self._robot, -1, client)[:3]
        self.payload, self.brakes, self.grip = 0.0, 1.0, 1.0
        self._load(world.body.payload)
        self.frictions = [0.0] * len(WHEEL_PLACES)
        self._left = self._right = 0.0  # what the motors aim for, m/s
        self._read_state()

    def close(self) -> None:
        if self._gui:
            pybullet.disconnect(self.client)
        elif self.client >= 0:
            pybullet.resetSimulation(physicsClientId=self.client)
            _idle_clients.append(self.client)
        self.client = -1

    def drive(self, speed: float, turn: float, duration: float) -> None:
        if self._changes:
            self._change(duration)
        self._set_frictions()
        self.scenery.approach(*self.pose[:2])
        share = 1.0 - math.exp(-duration / self._body.motor_lag)
        self._left += share * (speed - turn * _TRACK / 2.0 - self._left)
        self._right += share * (speed + turn * _TRACK / 2.0 - self._right)
        left, right = self._left / _WHEEL_RADIUS, self._right / _WHEEL_RADIUS
        targets = left, left, right, right
        pybullet.setJointMotorControlArray(
            self._robot,
            range(4),
            pybullet.VELOCITY_CONTROL,
            targetVelocities=targets,
            forces=self._torques(targets),
            physicsClientId=self.client,
        )
        for _ in range(round(duration / _STEP)):
            pybullet.stepSimulation(self.client)
        self._read_state()

    def wheel_velocity(self) -> Triple:
        """What the encoders make of the robot's motion."""
        states = pybullet.getJointStates(self._robot, range(4), physicsClientId=self.client)
        left, right = ((states[i][1] + states[i + 1][1]) / 2.0 * _WHEEL_RADIUS for i in (0, 2))
        return (left + right) / 2.0, 0.0, (right - left) / _TRACK

    def hardest_braking(self) -> float:
        """What the floor and the motors allow here and now, m/s²."""
        force = len(WHEEL_PLACES) * self._body.motor_torque * self.brakes / _WHEEL_RADIUS
        motors = force / (self._mass + self.payload + _WHEELS_MASS)
        return float(min(GRAVITY * max(self.frictions), motors))

    def friction_at(self, x: float, y: float) -> float:
        for box, friction in self.patches:
            if box[0] <= x < box[1] and box[2] <= y < box[3]:
                return friction
        return self.patches[-1][1]

    def touches_wall(self) -> bool:
        return self.scenery.touches(self._robot)

    def _read_state(self) -> None:
        centre, orientation = pybullet.getBasePositionAndOrientation(self._robot, self.client)
        linear, angular = pybullet.getBaseVelocity(self._robot, self.client)
        yaw = pybullet.getEulerFromQuaternion(orientation)[2]
        self.pose: Triple = centre[0], centre[1], yaw
        self.orientation: Quaternion = orientation
        self.world_velocity: Triple = linear
        self.velocity: Triple = (*compose((0.0, 0.0, -yaw), linear)[:2], angular[2])

    def _change(self, duration: float) -> None:
        before, self._time = self._time, self._time + duration
        payload, self.brakes, self.grip = self._body.payload, 1.0, 1.0
        for change in self._changes:
            done = change.progress(self._time)
            payload += done * change.payload
            self.brakes *= 1.0 + done * (change.brakes - 1.0)
            self.grip *= 1.0 + done * (change.grip - 1.0)
            if any(change.push) and before <= change.at < self._time:
                x, y, _ = compose((0.0, 0.0, self.pose[2]), (*change.push, 0.0))
                linear = np.add(self.world_velocity, (x, y, 0.0))
                pybullet.resetBaseVelocity(self._robot, linear, physicsClientId=self.client)
        self._load(payload)

    def _load(self, payload: float) -> None:
        if payload != self.payload:
            self.payload, mass = payload, self._mass + payload
            inertia = np.multiply(self._inertia, mass / self._mass)
            pybullet.changeDynamics(
                self._robot, -1, mass, localInertiaDiagonal=inertia, physicsClientId=self.client
            )

    def _torques(self, targets: tuple[float, ...]) -> list[float]:
        """Worn brakes weaken a motor only while it slows its wheel."""
        torque = self._body.motor_torque
        if self.brakes == 1.0:
            return [torque] * 4
        states = pybullet.getJointStates(self._robot, range(4), physicsClientId=self.client)
        return [
            torque * self.brakes if (target - state[1]) * state[1] < 0.0 else torque
            for target, state in zip(targets, states, strict=True)
        ]

    def _set_frictions(self) -> None:
        # One floor with friction set wheel by wheel has no seams for a wheel to trip on.
        for wheel, place in enumerate(WHEEL_PLACES):
            x, y, _ = compose(self.pose, place)
            friction = self.grip * self.friction_at(x, y)
            if friction != self.frictions[wheel]:
                self.frictions[wheel] = friction
                pybullet.changeDynamics(
                    self._robot, wheel, lateralFriction=friction, physicsClientId=self.client
                )
