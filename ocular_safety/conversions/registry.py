"""Which function converts which type of message."""

import functools
from collections.abc import Callable
from typing import Any

from ocular_safety.conversions import (
    arm_views,
    goals,
    joints,
    knowledge,
    motion,
    obstacles,
    perception,
    tracks,
)
from ocular_safety.conversions.common import Message, read_time, write_time

Reader = Callable[[Message], Any]
Writer = Callable[[Message, Any], None]

_TRANSFORMS = "tf2_msgs/msg/TFMessage"
_TRAJECTORY, _CLOUD = "trajectory_msgs/msg/JointTrajectory", "sensor_msgs/msg/PointCloud2"
_PAIRS: dict[str, tuple[Reader, Writer]] = {
    "geometry_msgs/msg/Twist": (motion.read_twist, motion.write_twist),
    "geometry_msgs/msg/TwistStamped": (motion.read_stamped_twist, motion.write_stamped_twist),
    "geometry_msgs/msg/PoseStamped": (goals.read_goal, goals.write_goal),
    "nav_msgs/msg/Odometry": (motion.read_odometry, motion.write_odometry),
    "sensor_msgs/msg/JointState": (joints.read_joint_state, joints.write_joint_state),
    "geometry_msgs/msg/WrenchStamped": (joints.read_wrench, joints.write_wrench),
    "control_msgs/msg/JointJog": (joints.read_jog, joints.write_jog),
    "std_msgs/msg/Float64MultiArray": (joints.read_array, joints.write_array),
    "sensor_msgs/msg/Imu": (motion.read_imu, motion.write_imu),
    "sensor_msgs/msg/LaserScan": (perception.read_scan, perception.write_scan),
    "sensor_msgs/msg/Image": (perception.read_image, perception.write_image),
    "sensor_msgs/msg/CameraInfo": (perception.read_camera_info, perception.write_camera_info),
    "ocular_safety/msg/Context": (knowledge.read_context, knowledge.write_context),
    "ocular_safety/msg/Dynamics": (knowledge.read_dynamics, knowledge.write_dynamics),
    "ocular_safety/msg/Calibration": (knowledge.read_calibration, knowledge.write_calibration),
    "ocular_safety/msg/FilterStatus": (knowledge.read_status, knowledge.write_status),
    "ocular_safety/msg/ReducedCloud": (obstacles.read_reduced_cloud, obstacles.write_reduced_cloud),
    "ocular_safety/msg/ArmView": (arm_views.read_view, arm_views.write_view),
    "ocular_safety/msg/Tracks": (tracks.read_tracks, tracks.write_tracks),
    "std_msgs/msg/Bool": (
        lambda message: bool(message.data),
        lambda message, flag: setattr(message, "data", flag),
    ),
    "rosgraph_msgs/msg/Clock": (
        lambda message: read_time(message.clock),
        lambda message, seconds: write_time(message.clock, seconds),
    ),
    "std_msgs/msg/String": (
        lambda message: message.data,
        lambda message, text: setattr(message, "data", text),
    ),
    "std_msgs/msg/UInt32": (
        lambda message: message.data,
        lambda message, count: setattr(message, "data", count),
    ),
}
_ONLY_READ: dict[str, Reader] = {
    _CLOUD: obstacles.read_cloud,
    "sensor_msgs/msg/Range": obstacles.read_range,
    "geometry_msgs/msg/PolygonStamped": obstacles.read_outline,
    _TRAJECTORY: joints.read_trajectory,
    _TRANSFORMS: motion.read_transforms,
}


def reader(message_type: str) -> Reader:
    return _ONLY_READ.get(message_type) or _PAIRS[message_type][0]


def writer(message_type: str, message_class: Callable[[str], type]) -> Writer:
    """A function that fills in a message. `message_class` finds the types of nested ones."""
    if message_type == _TRANSFORMS:
        new_link = message_class("geometry_msgs/msg/TransformStamped")
        return functools.partial(motion.write_transforms, new_link=new_link)
    if message_type == _TRAJECTORY:
        new_point = message_class(f"{_TRAJECTORY}Point")
        return functools.partial(joints.write_trajectory, new_point=new_point)
    if message_type == _CLOUD:
        new_field = message_class("sensor_msgs/msg/PointField")
        return functools.partial(obstacles.write_cloud, new_field=new_field)
    return _PAIRS[message_type][1]
