"""The rows of the array through which every kind of sensor hands over one reading a beam."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import struct

(
    AHEAD,  # the beam's direction in the base frame
    LEFT,
    RANGE,  # a return, TOO_CLOSE, infinity for no return, or NaN
    REACH,  # how far the beam was free if there is no return
    TOP,  # the height of what it hit, above the sensor
    LOWEST,  # the slope of the lowest ray on its bearing
    SCRATCH,
) = range(7)
TOO_CLOSE = 0.0

SENSOR = struct(
    number="i8",  # of its source
    x="f8",
    y="f8",
    increment="f8",
    range_min="f8",
    range_max="f8",
    drop_within="f8",
    invalid_is_free="?",
    sees_body="?",
    is_cloud="?",
    is_circle="?",  # a scan's last beam is beside its first
    min_height="f8",
    max_height="f8",
    max_grade="f8",
    noise_counts=("i4", (128,)),  # room for a histogram
)


def aimed_beams(directions: Floats, reach: float) -> Floats:
    beams = np.zeros((7, directions.shape[1] + 1))
    beams[:2, :-1], beams[REACH], beams[LOWEST] = directions, reach, -np.inf
    return beams
