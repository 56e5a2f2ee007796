"""Reduces points to a ball for each voxel, and sorts those into clusters."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Structs, kernel
from ocular_safety.robots.arm.layout import MAX_BALLS

VOXEL = 0.02  # m
_CLUSTER = 0.1  # m
_BITS = 20  # for each axis of a cell's key
_FEW = 256  # points, which are kept as they are
_ABSURD = 1e6  # m


@kernel
def group(balls: Floats, size: float) -> tuple[Integers, int]:
    """Numbers the cubes that hold the balls' centres, in order of appearance."""
    slots = 16
    while slots < 2 * len(balls):
        slots *= 2
    table, keys = np.full(slots, -1, np.int32), np.empty(len(balls), np.int64)
    labels, count = np.empty(len(balls), np.int64), 0
    for ball in range(len(balls)):
        key = 0
        for axis in range(3):
            key = (key << _BITS) + math.floor(balls[ball, axis] / size)
        slot = ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 36) & (slots - 1)
        while table[slot] >= 0 and keys[table[slot]] != key:
            slot = (slot + 1) & (slots - 1)
        if table[slot] < 0:
            table[slot], keys[count] = count, key
            count += 1
        labels[ball] = table[slot]
    return labels, count


@kernel
def enclose(balls: Floats, labels: Integers, count: int) -> Floats:
    """A ball around each group."""
    bounds, around = np.full((count, 2, 3), np.inf), np.zeros((count, 4))
    for ball, label in enumerate(labels):
        for axis in range(3):
            bounds[label, 0, axis] = min(bounds[label, 0, axis], balls[ball, axis])
            bounds[label, 1, axis] = min(bounds[label, 1, axis], -balls[ball, axis])
    for ball, label in enumerate(labels):
        squared = 0.0
        for axis in range(3):
            around[label, axis] = 0.5 * (bounds[label, 0, axis] - bounds[label, 1, axis])
            squared += (balls[ball, axis] - around[label, axis]) ** 2
        around[label, 3] = max(around[label, 3], math.sqrt(squared) + balls[ball, 3])
    return around


@kernel
def store(sources: Structs, number: int, balls: Floats) -> bool:
    """Replaces a source's obstacles. False if there are too many."""
    if len(balls) > MAX_BALLS:
        return False
    source = sources[number]
    labels, count = group(balls, _CLUSTER)
    clusters, filled = enclose(balls, labels, count), np.zeros(count + 1, np.int64)
    for label in labels:
        filled[label + 1] += 1
    for cluster in range(count):
        filled[cluster + 1] += filled[cluster]
        source.starts[cluster + 1] = filled[cluster + 1]
        for column in range(4):
            source.clusters[cluster, column] = clusters[cluster, column]
    for ball, label in enumerate(labels):
        for column in range(balls.shape[1]):
            source.balls[filled[label], column] = balls[ball, column]
        filled[label] += 1
    source.count, source.cluster_count = len(balls), count
    return True


@kernel
def store_points(states: Structs, sources: Structs, points: Floats) -> tuple[int, bool]:
    """Rows of x, y, z and maybe a radius replace all obstacles. How many count, and if they fit."""
    balls, count = np.zeros((len(points), 4)), 0
    for index in range(len(points)):
        total = 0.0
        for column in range(points.shape[1]):
            value = points[index, column]
            balls[count, column] = value if column < 3 else abs(value)
            total += abs(value)
        count += total < _ABSURD
    states[0].sight.is_used = False
    for source in sources:
        source.count = source.cluster_count = 0
    if count <= _FEW:
        return count, store(sources, 0, balls[:count])
    labels, voxels = group(balls[:count], VOXEL)
    return count, store(sources, 0, enclose(balls[:count], labels, voxels))
