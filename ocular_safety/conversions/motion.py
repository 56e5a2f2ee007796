"""Commands, odometry, IMU and transforms."""

import math
from collections.abc import Callable

import numpy as np

from ocular_safety.conversions.common import (
    Message,
    read_quaternion,
    read_stamp,
    read_vector,
    read_yaw,
    write_header,
    write_quaternion,
    write_vector,
)
from ocular_safety.records.sensors import Command, Imu, Odometry, Transform, Triple

_NO_ORIENTATION = -1.0  # as the first entry of the covariance


def _read_velocity(twist: Message) -> Triple:
    return twist.linear.x, twist.linear.y, twist.angular.z


def read_twist(message: Message) -> Command:
    return Command(0.0, np.array(_read_velocity(message)))


def write_twist(message: Message, command: Command) -> None:
    message.linear.x, message.linear.y, message.angular.z = command.velocity.tolist()


def read_stamped_twist(message: Message) -> Command:
    header = message.header
    return Command(read_stamp(header), np.array(_read_velocity(message.twist)), header.frame_id)


def write_stamped_twist(message: Message, command: Command) -> None:
    write_header(message.header, command.stamp, command.frame)
    write_twist(message.twist, command)


def read_odometry(message: Message) -> Odometry:
    pose = message.pose.pose
    return Odometry(
        read_stamp(message.header),
        message.child_frame_id,
        (pose.position.x, pose.position.y, read_yaw(pose.orientation)),
        _read_velocity(message.twist.twist),
    )


def write_odometry(message: Message, odometry: Odometry) -> None:
    write_header(message.header, odometry.stamp, "odom")
    message.child_frame_id = odometry.frame
    (x, y, yaw), pose, twist = odometry.pose, message.pose.pose, message.twist.twist
    write_vector(pose.position, (x, y, 0.0))
    write_quaternion(pose.orientation, (0.0, 0.0, math.sin(yaw / 2.0), math.cos(yaw / 2.0)))
    twist.linear.x, twist.linear.y, twist.angular.z = map(float, odometry.velocity)


def read_imu(message: Message) -> Imu:
    is_oriented = message.orientation_covariance[0] != _NO_ORIENTATION
    return Imu(
        read_stamp(message.header),
        message.header.frame_id,
        read_vector(message.angular_velocity),
        read_vector(message.linear_acceleration),
        read_quaternion(message.orientation) if is_oriented else None,
    )


def write_imu(message: Message, imu: Imu) -> None:
    write_header(message.header, imu.stamp, imu.frame)
    write_vector(message.angular_velocity, imu.angular_velocity)
    write_vector(message.linear_acceleration, imu.acceleration)
    write_quaternion(message.orientation, imu.orientation or (0.0, 0.0, 0.0, 1.0))
    message.orientation_covariance[0] = 0.0 if imu.orientation else _NO_ORIENTATION


def read_transforms(message: Message) -> list[Transform]:
    return [
        Transform(
            link.header.frame_id,
            link.child_frame_id,
            read_vector(link.transform.translation),
            read_quaternion(link.transform.rotation),
            read_stamp(link.header),
        )
        for link in message.transforms
    ]


def write_transforms(
    message: Message, transforms: list[Transform], new_link: Callable[[], Message]
) -> None:
    message.transforms = [new_link() for _ in transforms]
    for link, transform in zip(message.transforms, transforms, strict=True):
        write_header(link.header, transform.stamp, transform.parent)
        link.child_frame_id = transform.child
        write_vector(link.transform.translation, transform.translation)
        write_quaternion(link.transform.rotation, transform.rotation)
