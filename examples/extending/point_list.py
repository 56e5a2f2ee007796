"""A sensor that lists the points it has found, as the positions of a `PoseArray`.

observation_sources: [radar]
radar: {type: pointcloud, topic: radar, converter: "point_list:POSES"}
"""

import numpy as np

from ocular_safety.conversions.common import Message, read_stamp, read_vector
from ocular_safety.conversions.converter import Converter
from ocular_safety.records.sensors import Cloud


def read_poses(message: Message) -> Cloud:
    points = np.array([read_vector(pose.position) for pose in message.poses]).reshape(-1, 3)
    return Cloud(read_stamp(message.header), message.header.frame_id, points)


POSES = Converter("geometry_msgs/msg/PoseArray", read_poses)
