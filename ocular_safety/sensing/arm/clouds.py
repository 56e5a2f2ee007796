"""Takes the arm out of a cloud, and remembers what the arm hides."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.body import MASK_DIRECTIONS
from ocular_safety.robots.arm.kinematics import carry, place
from ocular_safety.robots.arm.stopping import is_inside
from ocular_safety.sensing.arm.balls import VOXEL, enclose, group, store

_TIMING = 0.005  # s by which a cloud's stamp may be off


@kernel
def _is_body(chain: Struct, pose: Struct, pads: Floats, x: float, y: float, z: float) -> bool:
    """Whether a point is within its pad of the cell that some sphere holds."""
    centres, frames = pose.centres, pose.frames
    for sphere in range(chain.spheres):
        squared = (x - centres[sphere, 0]) ** 2 + (y - centres[sphere, 1]) ** 2
        if squared + (z - centres[sphere, 2]) ** 2 > (chain.radii[sphere] + pads[sphere]) ** 2:
            continue
        link = chain.links[sphere]
        p, q, r = x - frames[link, 0, 3], y - frames[link, 1, 3], z - frames[link, 2, 3]
        a = frames[link, 0, 0] * p + frames[link, 1, 0] * q + frames[link, 2, 0] * r
        b = frames[link, 0, 1] * p + frames[link, 1, 1] * q + frames[link, 2, 1] * r
        c = frames[link, 0, 2] * p + frames[link, 1, 2] * q + frames[link, 2, 2] * r
        for side in range(len(MASK_DIRECTIONS)):
            along = MASK_DIRECTIONS[side, 0] * a + MASK_DIRECTIONS[side, 1] * b
            if along + MASK_DIRECTIONS[side, 2] * c > chain.extents[sphere, side] + pads[sphere]:
                break
        else:
            return True
    return False


@kernel
def _is_hidden(chain: Struct, pose: Struct, sensor: Floats, ball: Floats) -> bool:
    """Whether the line of sight passes through a sphere."""
    x, y, z = ball[0] - sensor[0], ball[1] - sensor[1], ball[2] - sensor[2]
    length = x * x + y * y + z * z + 1e-12
    for sphere in range(chain.spheres):
        a, b = pose.centres[sphere, 0] - sensor[0], pose.centres[sphere, 1] - sensor[1]
        c = pose.centres[sphere, 2] - sensor[2]
        share = min((a * x + b * y + c * z) / length, 1.0)
        squared = (a - share * x) ** 2 + (b - share * y) ** 2 + (c - share * z) ** 2
        # A sphere around the sensor itself hides nothing.
        if share > 0.0 and squared < (chain.radii[sphere] + VOXEL) ** 2 < a * a + b * b + c * c:
            return True
    return False


@kernel
def _with_hidden(chain: Struct, pose: Struct, sensor: Floats, fresh: Floats, old: Floats) -> Floats:
    """Adds the old balls that the arm hides, unless their voxel is seen anew."""
    balls = np.concatenate((fresh, old))
    labels, count = group(balls, VOXEL)[0], len(fresh)
    for index in range(len(fresh), len(balls)):
        if labels[index] >= len(fresh) and _is_hidden(chain, pose, sensor, balls[index]):
            for column in range(4):
                balls[count, column] = balls[index, column]
            count += 1
    return balls[:count]


@kernel
def read_cloud(
    states: Structs,
    poses: Structs,
    sources: Structs,
    number: int,
    mount: Floats,
    points: Floats,
    joints: Floats,
    padding: float,
    resolution: float,
    min_range: float,
) -> tuple[int, bool]:
    """How many points are valid, and whether the obstacles fit.

    `mount[0]` is the sensor's pose, `points` is [x, y, z][point], and `joints` has the positions
    and the velocities when the cloud was taken.
    """
    state, chain, pose, source = states[0], states[0].chain, poses[0], sources[number]
    place(chain, joints[0], pose)
    pads = np.full(chain.spheres, padding)
    for sphere in range(chain.spheres):
        for joint in range(chain.links[sphere]):
            pads[sphere] += _TIMING * pose.levers[sphere, joint] * abs(joints[1, joint])
    balls, count, valid = np.empty((points.shape[1], 4)), 0, 0
    for index in range(points.shape[1]):
        x, y, z = float(points[0, index]), float(points[1, index]), float(points[2, index])
        distance = math.sqrt(x * x + y * y + z * z)
        valid += distance > 0.0  # NaN and zero are how drivers say that there was no reading
        if min_range < distance < np.inf:
            x, y, z = carry(mount, 0, x, y, z, 1.0)
            matters = is_inside(state.workspace, x, y, z) and x * x + y * y + z * z < state.reach**2
            if matters and not _is_body(chain, pose, pads, x, y, z):
                balls[count, 0], balls[count, 1], balls[count, 2] = x, y, z
                balls[count, 3] = distance * resolution  # an edge may reach to the next ray
                count += 1
    labels, voxels = group(balls[:count], VOXEL)
    fresh, old = enclose(balls[:count], labels, voxels), source.balls[: source.count]
    return valid, store(sources, number, _with_hidden(chain, pose, mount[0, :, 3], fresh, old))
