"""Sends clouds from a process of its own, as a driver does, with every buffer at its default."""

import itertools

import numpy as np

from ocular_safety.evaluation.bench_cloud import MOUNT, room_cloud
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.sensors import Cloud, Odometry, Transform
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports, ports_of

CAMERA: dict[str, object] = {
    "component": f"{__name__}:Camera"
}  # its process's options, with `points`
DENSE = 300_000  # points
_RATE = 30.3  # Hz; out of step with the commands, so that they meet a cloud at every moment
_SCENES = 3
_REST = 0.0, 0.0, 0.0
_BESIDE_AN_ARM = -0.1, -0.7, MOUNT.translation[2]  # m, which puts a wall within its reach


class Camera(Component):
    """It serves the sources in turn. A wheeled robot that carries it stays at rest."""

    period = 1.0 / _RATE

    def __init__(self, parameters: StackParameters, points: int) -> None:
        self._ports, random = ports_of(parameters), np.random.default_rng(0)
        self._scenes = itertools.cycle([room_cloud(random, points) for _ in range(_SCENES)])
        place = _BESIDE_AN_ARM if isinstance(parameters, ArmParameters) else MOUNT.translation
        self._mounts = [Transform(parameters.base_frame_id, MOUNT.child, place, MOUNT.rotation)]
        self._sources = itertools.cycle(self._ports.sources.values())
        wheels = [self._ports.odometry] if isinstance(self._ports, Ports) else []
        super().__init__([], [self._ports.tf_static, *self._ports.sources.values(), *wheels])

    def tick(self, now: float) -> None:
        if self._mounts:
            self.send(self._ports.tf_static, [self._mounts.pop()])
        if isinstance(self._ports, Ports):
            self.send(self._ports.odometry, Odometry(now, MOUNT.parent, _REST, _REST))
        self.send(next(self._sources), Cloud(now, MOUNT.child, next(self._scenes)))
