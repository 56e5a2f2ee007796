"""Takes the arm out of a cloud, and remembers the obstacles that are out of view."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.body import MASK_DIRECTIONS
from ocular_safety.robots.arm.kinematics import carry, place, row_of
from ocular_safety.robots.arm.stopping import is_inside
from ocular_safety.sensing.arm.balls import VOXEL, enclose, group, store
from ocular_safety.sensing.arm.depths import beyond, cell_of
from ocular_safety.sensing.arm.free_space import MEMORY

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
def pose_arm(states: Structs, poses: Structs, position: Floats) -> None:
    place(states[0].chain, position, poses[0])


@kernel
def read_cloud(
    states: Structs,
    poses: Structs,
    depths: Floats,
    mount: Floats,
    points: Floats,
    joints: Floats,
    padding: float,
    resolution: float,
    min_range: float,
) -> tuple[int, Floats]:
    """How many points are valid, and the balls around the obstacles. Fills a new `depths`.

    `mount[0]` is the sensor's pose, `points` is [x, y, z][point], and `joints` has the positions
    and the velocities when the cloud was taken.
    """
    state, chain, pose = states[0], states[0].chain, poses[0]
    pose_arm(states, poses, joints[0])
    pads = np.full(chain.spheres, padding)
    for sphere in range(chain.spheres):
        for joint in range(chain.links[sphere]):
            pads[sphere] += _TIMING * pose.levers[sphere, joint] * abs(joints[1, joint])
    balls, count, valid = np.empty((points.shape[1], 4)), 0, 0
    # A cloud that was moved into the base frame no longer says from where it was seen.
    has_rays = mount[0, :, 3].any()
    for index in range(points.shape[1]):
        x, y, z = float(points[0, index]), float(points[1, index]), float(points[2, index])
        distance = math.sqrt(x * x + y * y + z * z)
        valid += distance > 0.0  # NaN and zero are how drivers say that there was no reading
        if min_range < distance < np.inf:
            if has_rays:
                cell = cell_of(depths, x, y, z)
                depths[cell] = min(depths[cell], distance)
            x, y, z = carry(mount, 0, x, y, z, 1.0)
            matters = is_inside(state.workspace, x, y, z) and x * x + y * y + z * z < state.reach**2
            if matters and not _is_body(chain, pose, pads, x, y, z):
                balls[count, 0], balls[count, 1], balls[count, 2] = x, y, z
                balls[count, 3] = distance * resolution  # an edge may reach to the next ray
                count += 1
    labels, voxels = group(balls[:count], VOXEL)
    return valid, enclose(balls[:count], labels, voxels)


@kernel
def renew(
    states: Structs,
    poses: Structs,
    sources: Structs,
    number: int,
    fresh: Floats,
    depths: Floats,
    mount: Floats,
    no_return: float,
    stamp: float,
) -> bool:
    """Keeps the old balls whose place is not seen anew. False if the obstacles are too many.

    Those that the arm hides stay, and the others for as long as the free space around them could.
    """
    source, count = sources[number], len(fresh)
    balls = np.full((count + source.count, 5), stamp)
    for index in range(len(balls)):
        given = fresh[index] if index < count else source.balls[index - count]
        for column, value in enumerate(given):
            balls[index, column] = value
    labels = group(balls, VOXEL)[0]
    for index in range(len(fresh), len(balls)):
        if labels[index] < len(fresh):
            continue
        if _is_hidden(states[0].chain, poses[0], mount[0, :, 3], balls[index]):
            balls[index, 4] = stamp
        elif beyond(depths, mount, row_of(balls, index), no_return) < VOXEL + balls[index, 3]:
            continue
        if stamp - balls[index, 4] <= MEMORY:
            for column in range(5):
                balls[count, column] = balls[index, column]
            count += 1
    return store(sources, number, balls[:count])
