"""A depth and segmentation camera that is carried through a still scene of boxes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pybullet
from numpy.typing import NDArray

from ocular_safety.arrays import Floats
from ocular_safety.sensing.ground_projection import UNKNOWN_LABEL, Intrinsics

_WIDTH, _HEIGHT = 96, 72  # pixels
_VERTICAL_VIEW = math.radians(70)
_MOUNT_HEIGHT, _PITCH_DOWN = 0.6, math.radians(38)
_NEAR, _FAR = 0.05, 10.0  # m
_FOCAL_LENGTH = _HEIGHT / 2 / math.tan(_VERTICAL_VIEW / 2)
_UNDERSIDE = -0.1  # m


class Solid(NamedTuple):
    """A box that rises from below the ground to `top`. Metres and radians, in the world frame."""

    centre: tuple[float, float]
    half_size: tuple[float, float]
    yaw: float
    top: float
    label: int


class StudyCamera:
    """Looks forward and down from a mast. Close it to free its PyBullet client."""

    # PyBullet's software renderer samples each pixel at its lower left corner.
    intrinsics = Intrinsics(_FOCAL_LENGTH, _FOCAL_LENGTH, _WIDTH / 2, _HEIGHT / 2 - 1)

    def __init__(self, solids: Sequence[Solid]) -> None:
        self._client = pybullet.connect(pybullet.DIRECT)
        # The background is body -1, which reads the last entry.
        self._labels = np.full(len(solids) + 1, UNKNOWN_LABEL, dtype=np.uint8)
        for solid in solids:
            self._labels[self._add(solid)] = solid.label
        self._projection = pybullet.computeProjectionMatrixFOV(
            math.degrees(_VERTICAL_VIEW), _WIDTH / _HEIGHT, _NEAR, _FAR
        )

    def capture(self, pose: Floats) -> tuple[NDArray[np.uint8], Floats, Floats]:
        """From a robot at (x, y, yaw): labels, depth (m), and the optical frame's 4x4 pose."""
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        level = math.cos(_PITCH_DOWN)
        forward = np.array([cos * level, sin * level, -math.sin(_PITCH_DOWN)])
        right = np.array([sin, -cos, 0.0])
        down, eye = np.cross(forward, right), np.array([pose[0], pose[1], _MOUNT_HEIGHT])
        *_, z_buffer, bodies = pybullet.getCameraImage(
            _WIDTH,
            _HEIGHT,
            pybullet.computeViewMatrix(eye, eye + forward, -down),
            self._projection,
            renderer=pybullet.ER_TINY_RENDERER,
            physicsClientId=self._client,
        )
        labels = self._labels[np.reshape(bodies, (_HEIGHT, _WIDTH))]
        depth = _FAR * _NEAR / (_FAR - (_FAR - _NEAR) * np.reshape(z_buffer, labels.shape))
        depth[labels == UNKNOWN_LABEL] = math.inf
        world_from_optical = np.eye(4)
        world_from_optical[:3] = np.column_stack([right, down, forward, eye])
        return labels, depth.astype(np.float32), world_from_optical

    def close(self) -> None:
        pybullet.disconnect(self._client)

    def _add(self, solid: Solid) -> int:
        shape = pybullet.createVisualShape(
            pybullet.GEOM_BOX,
            halfExtents=(*solid.half_size, (solid.top - _UNDERSIDE) / 2),
            physicsClientId=self._client,
        )
        body: int = pybullet.createMultiBody(
            baseVisualShapeIndex=shape,
            basePosition=(*solid.centre, (solid.top + _UNDERSIDE) / 2),
            baseOrientation=pybullet.getQuaternionFromEuler((0, 0, solid.yaw)),
            physicsClientId=self._client,
        )
        return body
