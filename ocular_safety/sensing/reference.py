"""Where the reference odometry puts the base."""

import math

from ocular_safety.records.sensors import Odometry, Triple
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.sensing.frames import Frames


def base_pose(odometry: Odometry, frames: Frames) -> Triple | None:
    """In the odometry's fixed frame. None while TF lacks the sensor's mount."""
    mount = frames.mount(odometry.frame or frames.base)
    if mount is None:
        return None
    sensor = mount[0, 3], mount[1, 3], math.atan2(mount[1, 0], mount[0, 0])
    return compose(odometry.pose, invert(sensor))
