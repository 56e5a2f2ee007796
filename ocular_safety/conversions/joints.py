"""An arm's states, wrenches and commands."""

from collections.abc import Callable

import numpy as np

from ocular_safety.conversions.common import (
    Message,
    flat,
    read_stamp,
    read_time,
    read_vector,
    write_header,
    write_time,
    write_vector,
)
from ocular_safety.records.joints import JointState, Wrench
from ocular_safety.records.sensors import Command

# A trajectory reaches its velocity, keeps it, and ends at rest, as its controller demands.
_WAYPOINTS = (0.01, 1.0), (0.5, 1.0), (0.6, 0.0)  # s, and the share of the velocity


def read_joint_state(message: Message) -> JointState:
    parts = (np.array(part, float) for part in (message.position, message.velocity, message.effort))
    return JointState(read_stamp(message.header), tuple(message.name), *parts)


def write_joint_state(message: Message, state: JointState) -> None:
    write_header(message.header, state.stamp, "")
    message.name = list(state.names)
    for name in ("position", "velocity", "effort"):
        setattr(message, name, flat(getattr(state, name)))


def read_wrench(message: Message) -> Wrench:
    header = message.header
    return Wrench(read_stamp(header), header.frame_id, read_vector(message.wrench.force))


def write_wrench(message: Message, wrench: Wrench) -> None:
    write_header(message.header, wrench.stamp, wrench.frame)
    write_vector(message.wrench.force, wrench.force)


def read_jog(message: Message) -> Command:
    header, velocity = message.header, np.array(message.velocities, float)
    return Command(read_stamp(header), velocity, header.frame_id, tuple(message.joint_names))


def write_jog(message: Message, command: Command) -> None:
    write_header(message.header, command.stamp, command.frame)
    message.joint_names, message.velocities = list(command.names), flat(command.velocity)


def read_array(message: Message) -> Command:
    return Command(0.0, np.array(message.data, float))


def write_array(message: Message, command: Command) -> None:
    message.data = flat(command.velocity)


def read_trajectory(message: Message) -> Command:
    """The velocity of the newest point, as in MoveIt Servo's rolling window; not a last one at rest
    that follows a steady velocity, which is how the filter's own trajectories end.

    Servo's window reaches as far into the future as into the past, so it was made in its middle.
    """
    header, names, points = message.header, tuple(message.joint_names), list(message.points)
    if not points:
        return Command(0.0, np.zeros(len(names)), header.frame_id, names)
    stamp, point = read_stamp(header), points[-1]
    times = [read_time(each.time_from_start) for each in points]
    if [round(time, 6) for time in times] == [time for time, _ in _WAYPOINTS]:
        point = points[0]
    made_at = stamp and stamp + 0.5 * times[-1]
    return Command(made_at, np.array(point.velocities, float), header.frame_id, names)


def write_trajectory(message: Message, command: Command, new_point: Callable[[], Message]) -> None:
    """The stamp stays zero, which starts it on arrival."""
    message.joint_names = list(command.names)
    if not message.points:
        message.points = [new_point() for _ in _WAYPOINTS]
    for point, (time, share) in zip(message.points, _WAYPOINTS, strict=True):
        write_time(point.time_from_start, time)
        point.velocities = flat(share * command.velocity)
