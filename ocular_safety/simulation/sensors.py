"""The simulated robot's sensors, with their noise."""

import math

import numpy as np
import pybullet

from ocular_safety.records.sensors import CameraInfo, Image, Imu, Odometry, Scan, Transform
from ocular_safety.robots.planar.poses import advance, compose
from ocular_safety.sensing.frames import rotation_matrix
from ocular_safety.simulation.physics import GRAVITY, Physics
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


class Sensors:
    def __init__(self, physics: Physics, random: np.random.Generator) -> None:
        self._physics, self._random = physics, random
        self._wheel_scale = random.normal(1.0, 0.005)
        self._wheel_pose, self._wheel_stamp = (0.0, 0.0, 0.0), 0.0
        self._imu_velocity, self._imu_stamp = np.zeros(3), 0.0
        self._imu_bias = random.normal(0.0, [0.002] * 3 + [0.03] * 3)
        self._label_of_body = np.full(max(physics.labels) + 2, _NOT_FLOOR, np.uint8)
        self._label_of_body[list(physics.labels)] = list(physics.labels.values())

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
        noise = self._random.standard_normal(6) * ((0.005,) * 3 + (0.05,) * 3)
        wx, wy, wz, ax, ay, az = (self._imu_bias + noise + truth).tolist()
        return Imu(now, "imu", (wx, wy, wz), (ax, ay, az), physics.orientation)

    def scan(self, now: float) -> Scan:
        x, y, yaw = compose(self._physics.pose, (*_LIDAR[:2], 0.0))
        step = math.tau / BEAMS
        angles = yaw - math.pi + step * np.arange(BEAMS)
        origins = np.tile((x, y, _LIDAR[2]), (BEAMS, 1))
        rays = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(BEAMS)]) * _RANGE_MAX
        hits = pybullet.rayTestBatch(
            origins.tolist(), (origins + rays).tolist(), physicsClientId=self._physics.client
        )
        ranges = np.array([hit[2] * _RANGE_MAX if hit[0] >= 0 else math.inf for hit in hits])
        ranges += self._random.normal(0.0, 0.01, BEAMS)
        return Scan(now, "lidar", -math.pi, step, _RANGE_MIN, _RANGE_MAX, ranges.astype(np.float32))

    def camera_info(self, now: float) -> CameraInfo:
        focal = _HEIGHT / 2.0 / math.tan(math.radians(_FIELD_OF_VIEW) / 2.0)
        # PyBullet's renderer samples each pixel at its lower left corner.
        centre = _WIDTH / 2.0, _HEIGHT / 2.0 - 1.0
        return CameraInfo(now, "camera_optical", _WIDTH, _HEIGHT, focal, focal, *centre)

    def labels(self, now: float) -> Image:
        x, y, yaw = compose(self._physics.pose, (*_CAMERA[:2], 0.0))
        eye = x, y, _CAMERA[2]
        target = x + math.cos(yaw), y + math.sin(yaw), _CAMERA[2] - math.tan(_CAMERA_PITCH)
        bodies = pybullet.getCameraImage(
            _WIDTH,
            _HEIGHT,
            pybullet.computeViewMatrix(eye, target, (0.0, 0.0, 1.0)),
            pybullet.computeProjectionMatrixFOV(_FIELD_OF_VIEW, _WIDTH / _HEIGHT, 0.1, 30.0),
            renderer=pybullet.ER_TINY_RENDERER,
            physicsClientId=self._physics.client,
        )[4]
        last = len(self._label_of_body) - 1
        bodies = np.reshape(bodies, (_HEIGHT, _WIDTH))
        pixels = self._label_of_body[np.where((bodies < 0) | (bodies > last), last, bodies)]
        wrong = self._random.random(pixels.shape) < _WRONG_LABELS
        pixels[wrong] = self._random.choice(_LABELS, np.count_nonzero(wrong))
        return Image(now, "camera_optical", pixels)
