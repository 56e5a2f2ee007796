"""Packs a command straight into CDR, in half the time of publishing a message."""

import functools
import struct
from collections.abc import Callable

from ocular_safety.conversions.common import split_time
from ocular_safety.records.sensors import Command

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_TWIST = struct.Struct("<2d24xd")  # linear x and y, and angular z


def _pack_twist(command: Command) -> bytes:
    return _LITTLE_ENDIAN + _TWIST.pack(*command.velocity.tolist())


def _pack_stamped_twist(command: Command) -> bytes:
    return _stamp(command) + _padded_frame(command.frame) + _TWIST.pack(*command.velocity.tolist())


def _pack_jog(command: Command) -> bytes:
    """Its duration is zero."""
    names = _padded_names(command.frame, command.names, len(command.velocity))
    return _stamp(command) + names + command.velocity.astype("<f8").tobytes() + bytes(8)


def _pack_array(command: Command) -> bytes:
    """Its layout has no dimensions and no offset."""
    layout = struct.pack("<4s8xI4x", _LITTLE_ENDIAN, len(command.velocity))
    return layout + command.velocity.astype("<f8").tobytes()


def _stamp(command: Command) -> bytes:
    return struct.pack("<4siI", _LITTLE_ENDIAN, *split_time(command.stamp))


@functools.lru_cache
def _padded_frame(frame: str) -> bytes:
    return _up_to_a_double(_text(frame))


@functools.lru_cache
def _padded_names(frame: str, names: tuple[str, ...], joints: int) -> bytes:
    """The frame, the names, no displacements, and the number of velocities."""
    listed = struct.pack("<I", len(names)) + b"".join(map(_text, names))
    return _up_to_a_double(_text(frame) + listed + struct.pack("<4xI", joints))


def _up_to_a_double(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def _text(name: str) -> bytes:
    text = name.encode() + b"\0"
    return struct.pack("<I", len(text)) + text + bytes(-len(text) % 4)


PACKERS: dict[str, Callable[[Command], bytes]] = {
    "geometry_msgs/msg/Twist": _pack_twist,
    "geometry_msgs/msg/TwistStamped": _pack_stamped_twist,
    "control_msgs/msg/JointJog": _pack_jog,
    "std_msgs/msg/Float64MultiArray": _pack_array,
}
