"""A cloud as its sensor saw it: the nearest return in each direction, on the faces of a cube."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel
from ocular_safety.robots.arm.kinematics import Point

_FINEST = 0.015  # rad
_OVERLAP = 1.05  # so that no cell falls between two rays


def depth_map(resolution: float) -> Floats:
    """For a cloud whose rays are up to `resolution` apart. A cell without a return is infinite."""
    cells = int(2.0 / max(_OVERLAP * resolution, _FINEST))
    return np.full((6, cells, cells), np.inf, np.float32)


@kernel
def cell_of(depths: Floats, x: float, y: float, z: float) -> tuple[int, int, int]:
    """Of a direction in the sensor's frame."""
    face, along, across, up = 0, z, x, y
    if abs(x) > max(abs(y), abs(z)):
        face, along, across, up = 2, x, y, z
    elif abs(y) > abs(z):
        face, along, across, up = 4, y, z, x
    middle = 0.5 * depths.shape[1]
    scale = 0.999999 * middle / max(abs(along), 1e-30)
    return face + (along < 0.0), int(middle + across * scale), int(middle + up * scale)


@kernel
def beyond(depths: Floats, mount: Floats, at: Point, no_return: float) -> float:
    """How far a point lies behind the return in its direction, or else `no_return`."""
    p, q, r = at[0] - mount[0, 0, 3], at[1] - mount[0, 1, 3], at[2] - mount[0, 2, 3]
    x = mount[0, 0, 0] * p + mount[0, 1, 0] * q + mount[0, 2, 0] * r
    y = mount[0, 0, 1] * p + mount[0, 1, 1] * q + mount[0, 2, 1] * r
    z = mount[0, 0, 2] * p + mount[0, 1, 2] * q + mount[0, 2, 2] * r
    depth = depths[cell_of(depths, x, y, z)]
    return math.sqrt(x * x + y * y + z * z) - depth if depth < math.inf else no_return
