"""Where the spheres are, and how the joints move them."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.layout import POSE

Point = tuple[float, float, float]


@kernel
def row_of(rows: Floats, index: int) -> Point:
    """The first three columns. A tuple costs less to pass than a view."""
    return rows[index, 0], rows[index, 1], rows[index, 2]


@kernel
def place(chain: Struct, position: Floats, pose: Struct) -> None:
    """Fills `pose` for one position of the joints."""
    frames, centres, jacobians, levers = pose.frames, pose.centres, pose.jacobians, pose.levers
    origins, offsets = chain.origins, chain.offsets
    for row in range(3):
        for column in range(4):
            frames[0, row, column] = row == column
    for joint in range(chain.joints):
        x, y, z = chain.axes[joint, 0], chain.axes[joint, 1], chain.axes[joint, 2]
        angle = position[joint] if chain.turns[joint] else 0.0
        cos, sin = math.cos(angle), math.sin(angle)
        for row in range(3):
            p, q, r = frames[joint, row, 0], frames[joint, row, 1], frames[joint, row, 2]
            a = p * origins[joint, 0, 0] + q * origins[joint, 1, 0] + r * origins[joint, 2, 0]
            b = p * origins[joint, 0, 1] + q * origins[joint, 1, 1] + r * origins[joint, 2, 1]
            c = p * origins[joint, 0, 2] + q * origins[joint, 1, 2] + r * origins[joint, 2, 2]
            at = p * origins[joint, 0, 3] + q * origins[joint, 1, 3] + r * origins[joint, 2, 3]
            along = a * x + b * y + c * z
            # Rodrigues' formula, applied to one row.
            frames[joint + 1, row, 0] = a * cos + (b * z - c * y) * sin + along * x * (1.0 - cos)
            frames[joint + 1, row, 1] = b * cos + (c * x - a * z) * sin + along * y * (1.0 - cos)
            frames[joint + 1, row, 2] = c * cos + (a * y - b * x) * sin + along * z * (1.0 - cos)
            slide = along * (position[joint] - angle)
            frames[joint + 1, row, 3] = frames[joint, row, 3] + at + slide
    for sphere in range(chain.spheres + 1):
        link = chain.links[sphere]
        x, y, z = offsets[sphere, 0], offsets[sphere, 1], offsets[sphere, 2]
        centres[sphere, 0], centres[sphere, 1], centres[sphere, 2] = carry(
            frames, link, x, y, z, 1.0
        )
    for joint in range(chain.joints):
        axis, turns = chain.axes[joint], chain.turns[joint]
        x, y, z = carry(frames, joint + 1, axis[0], axis[1], axis[2], 0.0)
        p, q, r = frames[joint + 1, 0, 3], frames[joint + 1, 1, 3], frames[joint + 1, 2, 3]
        for sphere in range(chain.starts[joint + 1], chain.spheres + 1):
            a, b, c = centres[sphere, 0] - p, centres[sphere, 1] - q, centres[sphere, 2] - r
            a, b, c = (y * c - z * b, z * a - x * c, x * b - y * a) if turns else (x, y, z)
            jacobians[sphere, joint, 0], jacobians[sphere, joint, 1] = a, b
            jacobians[sphere, joint, 2] = c
            levers[sphere, joint] = math.sqrt(a * a + b * b + c * c)


@kernel
def carry(frames: Floats, index: int, x: float, y: float, z: float, w: float) -> Point:
    """A point (w = 1) or a direction (w = 0), out of one of `frames`."""
    f, k = frames, index
    return (
        f[k, 0, 0] * x + f[k, 0, 1] * y + f[k, 0, 2] * z + f[k, 0, 3] * w,
        f[k, 1, 0] * x + f[k, 1, 1] * y + f[k, 1, 2] * z + f[k, 1, 3] * w,
        f[k, 2, 0] * x + f[k, 2, 1] * y + f[k, 2, 2] * z + f[k, 2, 3] * w,
    )


@kernel
def place_one(chains: Structs, position: Floats, poses: Structs) -> None:
    place(chains[0], position, poses[0])


def poses_at(chains: Structs, positions: Floats) -> tuple[Floats, Floats]:
    """The links' frames and the spheres' centres, for each row of `positions`."""
    poses = np.zeros(1, POSE)
    frame, centre = poses["frames"][0], poses["centres"][0]
    frames, centres = (np.empty((len(positions), *each.shape)) for each in (frame, centre))
    for index, position in enumerate(positions):
        place_one(chains, position, poses)
        frames[index], centres[index] = frame, centre
    return frames, centres


@kernel
def widen(
    move: float, bend: float, lever: float, radius: float, turns: bool
) -> tuple[float, float]:
    """Adds the next joint towards the base to the bounds on a sphere's path.

    `move` bounds its displacement, and `bend` the remainder of its linearisation. The joints
    farther out lengthen this joint's lever by at most `move`.
    """
    if not turns:
        return move + radius, bend
    own = (lever + move) * radius
    return move + own, bend + radius * (move + 0.5 * own)
