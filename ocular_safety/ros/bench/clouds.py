"""Times commands over DDS while dense clouds arrive, with every buffer at its default."""

import itertools
import time

import numpy as np

from ocular_safety.evaluation.bench_cloud import MOUNT, room_cloud
from ocular_safety.evaluation.bench_rows import Row
from ocular_safety.evaluation.stopwatch import percentiles
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.sensors import Cloud, Odometry
from ocular_safety.resources import resource
from ocular_safety.ros.bench.turns import Turns
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

POINTS = 300_000
_RATE = 30.3  # Hz; out of step with the commands, so that they meet a cloud at every moment
_SCENES = 3
_REST = 0.0, 0.0, 0.0


class Camera(Component):
    """On a robot that stands before a wall, whatever it is told."""

    period = 1.0 / _RATE

    def __init__(self, parameters: Parameters) -> None:
        self._ports, random = Ports(parameters), np.random.default_rng(0)
        self._scenes = itertools.cycle([room_cloud(random, POINTS) for _ in range(_SCENES)])
        self._is_mounted = False
        ports = self._ports
        super().__init__([], [ports.tf_static, ports.odometry, ports.sources["scan"]])

    def tick(self, now: float) -> None:
        ports = self._ports
        if not self._is_mounted:
            self._is_mounted = True
            self.send(ports.tf_static, [MOUNT])
        self.send(ports.odometry, Odometry(now, MOUNT.parent, _REST, _REST))
        self.send(ports.sources["scan"], Cloud(now, MOUNT.child, next(self._scenes)))


def cloud_round_trip(seconds: float, progress: Progress) -> Row:
    """`clouds_hz` counts those that were reduced, and their age includes their sending."""
    ages: list[float] = []
    with Turns(resource("config/robot.yaml"), {"scan.type": "pointcloud"}) as turns:
        reduced = Ports(turns.parameters).reduced["scan"]
        turns.shuttle.inputs.append((reduced, lambda now, cloud: ages.append(now - cloud.stamp)))
        turns.start({"camera": {"component": f"{__name__}:{Camera.__name__}"}}, "fallback")
        turns.live.wait_for(lambda: bool(ages))
        ages.clear()
        start = time.monotonic()
        row = turns.row("round_trip_cloud", POINTS, seconds, progress)
        row["clouds_hz"] = len(ages) / (time.monotonic() - start)
    return row | percentiles([1e9 * age for age in ages], "cloud_age_")
