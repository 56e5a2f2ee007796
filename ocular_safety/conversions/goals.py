"""Goals."""

from ocular_safety.conversions.common import (
    Message,
    read_stamp,
    read_vector,
    write_header,
    write_vector,
)
from ocular_safety.records.goals import Goal


def read_goal(message: Message) -> Goal:
    header = message.header
    return Goal(read_stamp(header), header.frame_id, read_vector(message.pose.position))


def write_goal(message: Message, goal: Goal) -> None:
    write_header(message.header, goal.stamp, goal.frame)
    write_vector(message.pose.position, goal.position)
