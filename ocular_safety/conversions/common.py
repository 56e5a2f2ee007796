"""The parts that many messages share."""

import array
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import Quaternion, Triple

Message = Any


def flat(values: ArrayLike, code: str = "d") -> "array.array[float]":
    # rclpy takes an array as it is, but checks a list element by element.
    return array.array(code, np.asarray(values, code).tobytes())


def shaped(values: ArrayLike, *shape: int) -> Floats:
    try:
        return np.array(values).reshape(shape)
    except ValueError:
        raise InputError("the message's arrays do not fit its sizes") from None


def read_time(time: Message) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def read_stamp(header: Message) -> float:
    return read_time(header.stamp)


def split_time(seconds: float) -> tuple[int, int]:
    return divmod(round(seconds * 1e9), 1_000_000_000)


def write_time(time: Message, seconds: float) -> None:
    time.sec, time.nanosec = split_time(seconds)


def write_header(header: Message, stamp: float, frame: str) -> None:
    write_time(header.stamp, stamp)
    header.frame_id = frame


def read_vector(vector: Message) -> Triple:
    return vector.x, vector.y, vector.z


def write_vector(vector: Message, values: Triple) -> None:
    vector.x, vector.y, vector.z = map(float, values)


def read_quaternion(quaternion: Message) -> Quaternion:
    return quaternion.x, quaternion.y, quaternion.z, quaternion.w


def write_quaternion(quaternion: Message, values: Quaternion) -> None:
    quaternion.x, quaternion.y, quaternion.z, quaternion.w = map(float, values)


def read_yaw(quaternion: Message) -> float:
    x, y, z, w = read_quaternion(quaternion)
    return math.atan2(2.0 * (w * z + x * y), w * w + x * x - y * y - z * z)
