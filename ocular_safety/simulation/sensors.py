"""The simulated robot's sensors, with their noise."""

import math

import numpy as np
import pybullet

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import CameraInfo, Image, Imu, Odometry, Scan, Transform
from ocular_safety.robots.planar.poses import advance, compose, place
from ocular_safety.sensing.frames import rotation_matrix
from ocular_safety.simulation.physics import GRAVITY, Physics
from ocular_safety.simulation.rays import first_hits, visible_patches
from ocular_safety.simulation.scenery import WALL_HEIGHT
from ocular_safety.simulation.world import FLOORS

BASE = "base_link"
BEAMS, _RANGE_MIN, _RANGE_MAX = 360, 0.1, 8.0
_LIDAR = 0.1, 0.0, 0.25  # m
_CAMERA = 0.2, 0.0, 0.8  # m
_CAMERA_PITCH = math.radians(42.0)
_WIDTH, _HEIGHT, _FIELD_OF_VIEW = 80, 60, 75.0  # pixels, and degrees from top to bottom
_NOT_FLOOR = 255
_LABELS = [floor.label for floor in FLOORS.values()]
_WRONG_LABELS = 0.01

_OPTICAL = pybullet.getQuaternionFromEuler((-math.pi / 2.0 - _CAMERA_PITCH, 0.0, -math.pi / 2.0))
MOUNTS = [
    Transform(BASE, "lidar", _LIDAR, (0.0, 0.0, 0.0, 1.0)),
    Transform(BASE, "imu", (0.0, 0.0, 0.07), (0.0, 0.0, 0.0, 1.0)),
    Transform(BASE, "camera_optical", _CAMERA, _OPTICAL),
]
_FOCAL = _HEIGHT / 2.0 / math.tan(math.radians(_FIELD_OF_VIEW) / 2.0)
_CENTRE = _WIDTH / 2.0, _HEIGHT / 2.0 - 1.0  # as in PyBullet's renderer
_IMU_NOISE = np.repeat([0.005, 0.05], 3)


def _ground_points() -> Floats:
    """Where each pixel's ray meets the floor, in the base frame."""
    right, down = np.meshgrid(np.arange(_WIDTH) - _CENTRE[0], np.arange(_HEIGHT) - _CENTRE[1])
    rays = np.dstack([right, down, np.full_like(down, _FOCAL)]) @ rotation_matrix(_OPTICAL).T
    points: Floats = _CAMERA[:2] - _CAMERA[2] * rays[..., :2] / rays[..., 2:]
    return points.reshape(-1, 2)


_GROUND = _ground_points()
_ANGLES = np.linspace(-math.pi, math.pi, BEAMS, endpoint=False)
_BEAM_ENDS = _LIDAR[:2] + _RANGE_MAX * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Sensors:
    def __init__(self, physics: Physics, random: np.random.Generator) -> None:
        self._physics, self._random = physics, random
        self._wheel_scale = random.normal(1.0, 0.005)
        self._wheel_pose, self._wheel_stamp = (0.0, 0.0, 0.0), 0.0
        self._imu_velocity, self._imu_stamp = np.zeros(3), 0.0
        self._imu_bias = random.normal(0.0, [0.002] * 3 + [0.03] * 3)
        labels = [patch.appearance.label for patch in physics.scenery.patches]
        self._labels = np.array([*labels, _NOT_FLOOR], np.uint8)

    def wheels(self, now: float) -> Odometry:
        speed, _, turn = self._physics.wheel_velocity()
        noise = self._random.normal(0.0, 0.005, 2).tolist()
        velocity = speed * self._wheel_scale + noise[0], 0.0, turn * self._wheel_scale + noise[1]
        self._wheel_pose = advance(self._wheel_pose, velocity, now - self._wheel_stamp)
        self._wheel_stamp = now
        return Odometry(now, BASE, self._wheel_pose, velocity)

    def reference(self, now: float) -> Odometry:
        """Like lidar odometry in a room: a few millimetres of error, whatever the wheels do."""
        truth = (*self._physics.pose, *self._physics.velocity)
        x, y, yaw, vx, vy, turn = self._random.normal(truth, (0.002,) * 3 + (0.01,) * 3).tolist()
        return Odometry(now, BASE, (x, y, yaw), (vx, vy, turn))

    def imu(self, now: float) -> Imu:
        physics = self._physics
        velocity = np.array(physics.world_velocity)
        force = (velocity - self._imu_velocity) / (now - self._imu_stamp) + (0.0, 0.0, GRAVITY)
        self._imu_velocity, self._imu_stamp = velocity, now
        truth = (0.0, 0.0, physics.velocity[2], *(force @ rotation_matrix(physics.orientation)))
        noise = self._random.standard_normal(6) * _IMU_NOISE
        wx, wy, wz, ax, ay, az = (self._imu_bias + noise + truth).tolist()
        return Imu(now, "imu", (wx, wy, wz), (ax, ay, az), physics.orientation)

    def scan(self, now: float) -> Scan:
        pose, scenery = self._physics.pose, self._physics.scenery
        starts = np.full((BEAMS, 2), compose(pose, (*_LIDAR[:2], 0.0))[:2])
        hits = first_hits(starts, place(pose, _BEAM_ENDS), scenery.boxes, scenery.discs())
        ranges = (hits * _RANGE_MAX + self._random.normal(0.0, 0.01, BEAMS)).astype(np.float32)
        return Scan(now, "lidar", -math.pi, math.tau / BEAMS, _RANGE_MIN, _RANGE_MAX, ranges)

    def camera_info(self, now: float) -> CameraInfo:
        return CameraInfo(now, "camera_optical", _WIDTH, _HEIGHT, _FOCAL, _FOCAL, *_CENTRE)

    def labels(self, now: float) -> Image:
        pose, scenery = self._physics.pose, self._physics.scenery
        seen = visible_patches(
            np.array(compose(pose, (*_CAMERA[:2], 0.0))[:2]),
            place(pose, _GROUND).reshape(_HEIGHT, _WIDTH, 2),
            1.0 - WALL_HEIGHT / _CAMERA[2],
            scenery.patch_boxes,
            scenery.boxes,
            scenery.discs(),
        )
        pixels = self._labels[seen]
        wrong = self._random.random(pixels.shape) < _WRONG_LABELS
        pixels[wrong] = self._random.choice(_LABELS, np.count_nonzero(wrong))
        return Image(now, "camera_optical", pixels)
