"""The simulator with a crowd in it. The lidar sees legs, which pass through the robot."""

import math
from dataclasses import dataclass

import numpy as np
import pybullet
import shapely

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command
from ocular_safety.robots.planar.poses import compose, invert, place
from ocular_safety.simulation.crowds import PLAZA, START_UP, Crowd
from ocular_safety.simulation.sensors import MOUNTS
from ocular_safety.simulation.simulator import COLLISIONS, TICK, Simulator
from ocular_safety.simulation.world import World

MOVING = 0.05  # m/s, of the robot's fastest corner
_LIDAR = next(mount.translation for mount in MOUNTS if mount.child == "lidar")
_HOUSING = 0.14  # m
_SAME_CONTACT = 0.5  # s
_TICKS_A_SCAN, _TICKS_A_LOOK = 10, 2
_CLOSING = 10.0  # m/s that a leg and the robot never exceed
_LEG_HEIGHT, _COLOUR = 0.8, (0.4, 0.25, 0.6, 1.0)


@dataclass(frozen=True)
class Contact:
    time: float
    speed: float  # the robot's, when the contact began

    @property
    def is_moving(self) -> bool:
        return self.speed > MOVING


class CrowdSimulator(Simulator):
    """If `is_live`, the crowd waits for the first command, and a moving contact is a collision."""

    def __init__(
        self,
        parameters: Parameters,
        crowd: Crowd,
        seed: int,
        world: World = PLAZA,
        gui: bool = False,
        is_live: bool = False,
    ) -> None:
        super().__init__(parameters, world, seed, gui)
        self.contacts: list[Contact] = []
        self._crowd, self._gui, self._is_live = crowd, gui, is_live
        self._footprint = shapely.Polygon(parameters.robot.footprint)
        self._radius = outer_radius(parameters.robot.footprint)
        self._started_at, self._clear_until = math.inf if is_live else 0.0, 0.0
        self._touched: dict[int, float] = {}
        self._shown: list[int] = []

    def tick(self, now: float) -> None:
        ticks = self._ticks + 1
        time = START_UP * self._is_live + max(ticks * TICK - self._started_at, 0.0)
        if ticks % _TICKS_A_SCAN == 0:
            legs, lidar = (
                self._crowd.legs(time)[1].reshape(-1, 3),
                compose(self.physics.pose, _LIDAR),
            )
            # No real leg can stand around the lidar and blind it.
            is_outside = np.hypot(*(legs[:, :2] - lidar[:2]).T) > legs[:, 2] + _HOUSING
            self.physics.scenery.moving = legs[is_outside]
        if self._gui and ticks % _TICKS_A_LOOK == 0:
            self.show(self._crowd.legs(time)[1].reshape(-1, 3))
        super().tick(now)
        if ticks % _TICKS_A_LOOK == 0 and time >= self._clear_until:
            self._judge(time)

    def show(self, legs: Floats) -> None:
        """In PyBullet's window. Bodies that are not needed now wait under the ground."""
        client = {"physicsClientId": self.physics.client}
        for _, _, radius in legs[len(self._shown) :]:
            look = {"radius": radius, "length": _LEG_HEIGHT, "rgbaColor": _COLOUR}
            shape = pybullet.createVisualShape(pybullet.GEOM_CYLINDER, **look, **client)
            self._shown.append(pybullet.createMultiBody(0.0, -1, shape, **client))
        for index, body in enumerate(self._shown):
            centre = (
                (*legs[index, :2], _LEG_HEIGHT / 2.0) if index < len(legs) else (0.0, 0.0, -5.0)
            )
            pybullet.resetBasePositionAndOrientation(body, centre, (0.0, 0.0, 0.0, 1.0), **client)

    def _judge(self, time: float) -> None:
        people, legs = self._crowd.legs(time)
        pose, (vx, vy, turn) = self.physics.pose, self.physics.velocity
        gaps = (np.hypot(legs[..., 0] - pose[0], legs[..., 1] - pose[1]) - legs[..., 2]).min(axis=1)
        spare = gaps.min(initial=math.inf) - self._radius
        self._clear_until = time + min(spare / _CLOSING, _TICKS_A_SCAN * TICK)
        for row in np.flatnonzero(gaps <= self._radius):
            seen = shapely.points(place(invert(pose), legs[row, :, :2]))
            if (shapely.distance(self._footprint, seen) > legs[row, :, 2]).all():
                continue
            if time - self._touched.get(people[row], -math.inf) > _SAME_CONTACT:
                self.contacts.append(Contact(time, math.hypot(vx, vy) + self._radius * abs(turn)))
                if self._is_live and self.contacts[-1].is_moving:
                    self.send(COLLISIONS, sum(contact.is_moving for contact in self.contacts))
            self._touched[people[row]] = time

    def _on_command(self, now: float, command: Command) -> None:
        self._started_at = min(self._started_at, self._ticks * TICK)
        super()._on_command(now, command)
