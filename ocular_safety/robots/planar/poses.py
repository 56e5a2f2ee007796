"""Poses in the plane."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Triple


def compose(frame: Triple, pose: Triple) -> Triple:
    """`pose`, given in `frame`, in the frame that `frame` is given in."""
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    return (
        frame[0] + cos * pose[0] - sin * pose[1],
        frame[1] + sin * pose[0] + cos * pose[1],
        frame[2] + pose[2],
    )


def invert(pose: Triple) -> Triple:
    return compose((0.0, 0.0, -pose[2]), (-pose[0], -pose[1], 0.0))


def advance(pose: Triple, velocity: Triple, duration: float) -> Triple:
    """Where a short time at a constant velocity, in the robot's frame, leads."""
    turn = velocity[2] * duration
    cos, sin = math.cos(pose[2] + turn / 2.0), math.sin(pose[2] + turn / 2.0)
    return (
        pose[0] + (cos * velocity[0] - sin * velocity[1]) * duration,
        pose[1] + (sin * velocity[0] + cos * velocity[1]) * duration,
        pose[2] + turn,
    )


def place(frame: Triple, rows: Floats) -> Floats:
    """`compose` for rows of points (x, y) or of poses."""
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    size = rows.shape[1]
    rotation = np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])
    placed: Floats = rows @ rotation[:size, :size] + frame[:size]
    return placed
