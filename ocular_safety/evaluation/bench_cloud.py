"""Times the reading of a cloud at three sizes: its reduction, and the filter's part."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.evaluation.bench_rows import Row, nanoseconds_of, timed_row
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.files import load_parameters
from ocular_safety.progress import Progress
from ocular_safety.records.sensors import Cloud, Transform
from ocular_safety.resources import resource

SIZES = 30_000, 300_000, 3_000_000
MOUNT = Transform("base_link", "camera", (0.0, 0.0, 0.4), (0.0, 0.0, 0.0, 1.0))
WALLS = (-4.0, -3.0, 0.0), (0.6, 2.0, 2.5)  # m, of a room around the base
_PITCHES = math.radians(-45.0), math.radians(30.0)
_NOISE = 0.005  # m
_SCENES = 2


def room_cloud(random: np.random.Generator, points: int) -> Floats:
    """Rings of returns from the floor, walls and ceiling, all around MOUNT."""
    rings = round(math.sqrt(points / 5))
    turns = np.arange(points) * (rings / points)
    yaw, pitch = math.tau * turns, np.interp(np.floor(turns), (0, rings - 1), _PITCHES)
    rays = np.array([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])
    low, high = np.subtract(WALLS, MOUNT.translation)[..., None]
    ranges = 1.0 / np.maximum(rays / low, rays / high).max(axis=0)
    cloud: Floats = (rays * (ranges + random.normal(0.0, _NOISE, points))).astype(np.float32).T
    return cloud


def bench_clouds(count: int, progress: Progress) -> list[Row]:
    """The sizes take turns, so that noise hits them alike."""
    parameters = load_parameters(resource("config/robot.yaml"), "", {"scan.type": "pointcloud"})
    random = np.random.default_rng(0)
    filters = {size: SafetyFilter(parameters) for size in SIZES}
    scenes = {size: [room_cloud(random, size) for _ in range(_SCENES)] for size in SIZES}
    times: dict[int, list[int]] = {size: [] for size in SIZES}
    for step in progress(range(1 + count), "cloud", 1 + count):
        for size, safety in filters.items():
            now, senses = step / 30.0, safety.senses
            senses.frames.update([MOUNT])
            senses.on_velocity(now, np.zeros(3))
            cloud = Cloud(now, MOUNT.child, scenes[size][step % _SCENES])
            times[size].append(nanoseconds_of(senses.on_scan, now, "scan", cloud))
            if fault := safety.supervisor.fault(now):
                raise InputError(f"the filter refused the benchmark's cloud: {fault}")
    return [timed_row("cloud", size, times[size][1:]) for size in SIZES]
