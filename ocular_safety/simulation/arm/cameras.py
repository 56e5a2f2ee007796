"""Depth cameras that stand around the arm. They see the arm too, and nothing that it hides."""

import math

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import kernel
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.sensors import Cloud, Transform
from ocular_safety.simulation.arm.physics import ArmPhysics

_COLUMNS, _ROWS = 96, 72
_PIXEL = 2.0 * math.tan(math.radians(35.0)) / _COLUMNS
_AROUND, _HEIGHT, _AIM = 1.6, 1.4, 0.4  # m
_NOISE = 0.002  # m
_FACES = np.vstack([-np.eye(3), np.eye(3)])


@kernel
def _cast(faces: Floats, starts: Integers, balls: Floats, depths: Floats) -> None:
    """Shortens each pixel's depth to the nearest convex body, all in the camera's frame.

    A body has rows of `faces`, and a ball around it. One with no faces is that ball.
    """
    for body in range(len(balls)):
        x, y, z, radius = balls[body]
        for row in range(_ROWS):
            for column in range(_COLUMNS):
                u, v = (column - _COLUMNS / 2) * _PIXEL, (row - _ROWS / 2) * _PIXEL
                along, squared = u * x + v * y + z, u * u + v * v + 1.0
                inside = along * along - squared * (x * x + y * y + z * z - radius * radius)
                if inside <= 0.0:
                    continue
                near, far = (along - math.sqrt(inside)) / squared, depths[row, column]
                for face in range(starts[body], starts[body + 1]):
                    rate = faces[face, 0] * u + faces[face, 1] * v + faces[face, 2]
                    if rate < 0.0:
                        near = max(near, -faces[face, 3] / rate)
                    else:
                        far = min(far, -faces[face, 3] / rate)
                    if near > far:
                        break
                if 0.0 < near < far:
                    depths[row, column] = near


class Cameras:
    def __init__(
        self,
        parameters: ArmParameters,
        physics: ArmPhysics,
        boxes: Floats,
        random: np.random.Generator,
    ) -> None:
        self._physics, self._random = physics, random
        rows, columns = np.mgrid[:_ROWS, :_COLUMNS]
        across = (columns - _COLUMNS / 2) * _PIXEL, (rows - _ROWS / 2) * _PIXEL
        self._rays = np.array([*across, np.ones(rows.shape)], np.float32)
        self.mounts: list[Transform] = []
        self._views: dict[
            str, tuple[Floats, Floats]
        ] = {}  # the world's pose, and the floor's depth
        for number, name in enumerate(parameters.sources):
            bearing = math.tau * (number + 0.5) / len(parameters.sources)
            at = _AROUND * math.cos(bearing), _AROUND * math.sin(bearing), _HEIGHT
            tilt = math.pi / 2.0 + math.atan2(_HEIGHT - _AIM, _AROUND)
            turn, pose = Rotation.from_euler("ZX", [bearing + math.pi / 2.0, -tilt]), np.eye(4)
            self.mounts.append(Transform(parameters.base_frame_id, name, at, tuple(turn.as_quat())))
            pose[:3, :3], pose[:3, 3] = turn.as_matrix(), at
            rising = np.tensordot(pose[2, :3], self._rays, 1)
            self._views[name] = (
                np.linalg.inv(pose),
                np.where(rising < 0.0, -_HEIGHT / rising, np.inf),
            )
        shapes = physics.shapes()
        self._links = list(shapes)
        faces = [ConvexHull(corners).equations for corners in shapes.values()]
        faces += [np.column_stack([_FACES, [*box[0], *-box[1]]]) for box in boxes]
        self._faces, self._starts = faces, np.cumsum([0, *map(len, faces), 0])
        bodies = [*shapes.values(), *boxes]
        centres = [(corners.min(axis=0) + corners.max(axis=0)) / 2.0 for corners in bodies]
        radii = [
            np.linalg.norm(each - at, axis=1).max()
            for each, at in zip(bodies, centres, strict=True)
        ]
        self._centres = np.array([*([*at, 1.0] for at in centres), [0.0, 0.0, 0.0, 1.0]])
        self._radii = [*radii, parameters.robot.payload_radius]
        self._poses = np.tile(np.eye(4), (len(self._radii), 1, 1))

    def cloud(self, name: str, now: float) -> Cloud:
        world, floor = self._views[name]
        self._poses[: len(self._links), :3] = self._physics.poses(self._links)
        self._poses[-1, :3, 3] = self._physics.tool()
        poses, depths = world @ self._poses, floor.copy()
        balls = np.einsum("bij,bj->bi", poses, self._centres)
        balls[:, 3] = self._radii
        faces = np.vstack(list(map(np.matmul, self._faces, np.linalg.inv(poses))))
        _cast(faces, self._starts, balls, depths)
        depths += _NOISE * self._random.standard_normal(depths.shape, np.float32)
        depths[np.isinf(depths)] = np.nan
        return Cloud(now, name, (self._rays * depths.astype(np.float32)).reshape(3, -1).T)
