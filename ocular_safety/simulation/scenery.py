"""A world's floor and obstacles, as arrays for the sensors and as bodies in PyBullet."""

import math
from typing import Any

import numpy as np
import pybullet

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.simulation.rays import distances
from ocular_safety.simulation.world import Box, World

WALL_HEIGHT = 0.6  # m
WHEELS, GROUND = 1 << 8, 1 << 9  # collision groups
_GREY = "#777777"
OWN_FOOTPRINT = (0.25, 0.2), (0.25, -0.2), (-0.25, -0.2), (-0.25, 0.2)
_TICK_TRAVEL = 0.08  # m
_STRIDE = 0.2  # m between looks for obstacles that have come near


class Scenery:
    """Without a window, an obstacle gets its body only once the robot is near: each costs time."""

    def __init__(self, world: World, client: int, gui: bool) -> None:
        self._client, self.patches = client, world.patches
        self.patch_boxes = np.array([patch.box for patch in world.patches], float)
        self.boxes = np.array(world.walls, float).reshape(-1, 4)
        self.posts = np.array(world.posts, float).reshape(-1, 3)
        self.moving = np.zeros((0, 3))  # posts that the sensors see, but that have no body
        ground = self._add_box((-100.0, 100.0, -100.0, 100.0), (-1.0, 0.0), "#555555")
        pybullet.changeDynamics(ground, -1, lateralFriction=1.0, physicsClientId=client)
        pybullet.setCollisionFilterGroupMask(ground, -1, GROUND, -1, physicsClientId=client)
        self._reach = outer_radius(world.body.outline or OWN_FOOTPRINT) + _TICK_TRAVEL + _STRIDE
        self._bodies: dict[int, int] = {}
        self._looked_from, self._is_near = (math.inf, math.inf), False
        if gui:
            for layer, patch in enumerate(reversed(world.patches)):
                heights = 0.0, 0.002 + 0.0001 * layer
                self._add_box(patch.box, heights, patch.appearance.colour, solid=False)
            for index in range(len(self.boxes) + len(self.posts)):
                self._add_obstacle(index)

    def discs(self) -> Floats:
        return np.concatenate([self.posts, self.moving]) if len(self.moving) else self.posts

    def approach(self, x: float, y: float) -> None:
        """To be called with the robot's position before each step."""
        if math.dist((x, y), self._looked_from) > _STRIDE:
            self._looked_from = x, y
            near = np.flatnonzero(distances(x, y, self.boxes, self.posts) < self._reach)
            self._is_near = len(near) > 0
            for index in near.tolist():
                if index not in self._bodies:
                    self._add_obstacle(index)

    def touches(self, robot: int) -> bool:
        return self._is_near and any(
            contact[8] <= 1e-4 and contact[2] in self._bodies.values()
            for contact in pybullet.getContactPoints(robot, physicsClientId=self._client)
        )

    def _add_obstacle(self, index: int) -> None:
        if index < len(self.boxes):
            body = self._add_box(tuple(self.boxes[index]), (0.0, WALL_HEIGHT), _GREY)
        else:
            x, y, radius = self.posts[index - len(self.boxes)]
            post = {"shapeType": pybullet.GEOM_CYLINDER, "radius": radius}
            solid, look = post | {"height": WALL_HEIGHT}, post | {"length": WALL_HEIGHT}
            body = self._add((x, y, WALL_HEIGHT / 2.0), solid, look, _GREY)
        # PyBullet lets two bodies touch if either one's mask allows it.
        mask = ~(GROUND | WHEELS)
        pybullet.setCollisionFilterGroupMask(body, -1, 1, mask, physicsClientId=self._client)
        self._bodies[index] = body

    def _add_box(
        self, box: Box, heights: tuple[float, float], colour: str, solid: bool = True
    ) -> int:
        spans = np.array([box[:2], box[2:], heights])
        shape = {"shapeType": pybullet.GEOM_BOX, "halfExtents": np.ptp(spans, axis=1) / 2.0}
        return self._add(tuple(spans.mean(axis=1)), shape if solid else {}, shape, colour)

    def _add(
        self, centre: tuple[float, ...], solid: dict[str, Any], look: dict[str, Any], colour: str
    ) -> int:
        client = {"physicsClientId": self._client}
        rgba = [*(channel / 255.0 for channel in bytes.fromhex(colour[1:])), 1.0]
        body: int = pybullet.createMultiBody(
            0.0,
            pybullet.createCollisionShape(**solid, **client) if solid else -1,
            pybullet.createVisualShape(rgbaColor=rgba, **look, **client),
            centre,
            useMaximalCoordinates=True,
            **client,
        )
        return body
