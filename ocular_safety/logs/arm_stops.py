"""The abrupt stops in an arm's traffic, each with the payload that its torques showed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ocular_safety.calibration.arm_stops import ArmStopRecorder
from ocular_safety.context.payload import PayloadEstimator
from ocular_safety.errors import InputError
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.drive_log import bag_topic
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.motion import Stop
from ocular_safety.sensing.arm.joints import matched
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Port

Traffic = Iterable[tuple[float, str, Any]]  # the time, the topic and the record
Found = TypeVar("Found")


def find_stops(parameters: ArmParameters, traffic: Traffic) -> Iterator[Stop]:
    """A stop's encoding is the payload's mass and error. Its stretch is not yet known."""
    ports, estimator = ArmPorts(parameters), PayloadEstimator(parameters)
    recorder, offset, was_moving = ArmStopRecorder(parameters.robot.max_velocity), 0.0, False
    for time, topic, record in traffic:
        if topic != ports.joint_states.topic:
            # The recorder's clock need not be the robot's.
            now, velocity = record.stamp or time + offset, ports.velocity(record)
            if was_moving and not velocity.any():
                payload = estimator.estimate(now)
                recorder.encoding = np.array([payload.mass, payload.error])
            was_moving = bool(velocity.any())
            recorder.on_command(now, velocity)
        elif motion := matched(parameters.robot.joints, record):
            offset = motion.stamp - time
            estimator.add(motion)
            if stop := recorder.on_motion(motion):
                yield stop


def read_stops(parameters: ArmParameters, bags: Iterable[Path], namespace: str = "") -> list[Stop]:
    ports = ArmPorts(parameters)
    needed = ports.joint_states, ports.command_out
    return read_traffic(partial(find_stops, parameters), bags, namespace, needed)


def read_traffic(
    find: Callable[[Traffic], Iterable[Found]],
    bags: Iterable[Path],
    namespace: str,
    needed: Sequence[Port],
    optional: Sequence[Port] = (),
) -> list[Found]:
    topics, found = (
        {bag_topic(port, namespace): port for port in (*needed, *optional)},
        list[Found](),
    )
    for path in bags:
        with Bag(path) as bag:
            try:
                for port in needed:
                    bag.require(bag_topic(port, namespace), [port.message])
                records = bag.records(topics)
                found += find((time, topics[topic].topic, each) for time, topic, each in records)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
    return found
