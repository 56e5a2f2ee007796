"""Reads a bag into a `Log`."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.collector import LogCollector
from ocular_safety.logs.drive_log import bag_topic, floor_of
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.knowledge import MAX_STRETCHES
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.ports import CLOCK, COMMAND_TYPES, Ports

NOT_EXCHANGEABLE = "not_exchangeable"  # a file in the bag's folder
_FIRST_TRANSFORMS = 500  # messages in which a mount that is sent as a moving one must appear
_IMAGE_STRIDE, _LEAST_SHARE = 5, 0.3  # a floor fills this much of some image's lower third
_NO_LABEL = 255
_MOST_CLOCK_ERROR = 2.0  # s


def read_bag_log(
    path: Path, parameters: Parameters, namespace: str, labels: Sequence[int], progress: Progress
) -> Log:
    """Without `labels`, every label that the camera shows on the ground is a floor."""
    ports = Ports(parameters)
    with Bag(path) as bag:
        commands, image = (bag_topic(port, namespace) for port in (ports.command_out, ports.image))
        try:
            bag.require(commands, COMMAND_TYPES.values())
            bag.require(bag_topic(ports.odometry, namespace), [ports.odometry.message])
            if has_camera := bool(ports.image.topic) and image in bag.types:
                bag.require(image, [ports.image.message])
                bag.require(bag_topic(ports.camera_info, namespace), [ports.camera_info.message])
                labels = labels or _labels_on_the_ground(bag, image, parameters)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

        collector, notes = LogCollector(parameters, labels if has_camera else ()), []
        handlers: dict[str, list[Handler]] = defaultdict(list)
        topics: dict[str, Port] = {}
        for port, handler in collector.inputs:
            topic = bag_topic(port, namespace)
            if bag.types.get(topic) == port.message or topic == commands:
                topics[topic] = port
                handlers[topic].append(handler)
            elif port not in (ports.tf, ports.tf_static):
                notes.append(f"it has no {port.message} on {topic}")
        if ports.image.topic and not has_camera:
            notes.append(f"it has no {ports.image.message} on {image}")

        # The mounts hold from the start, whenever the recorder got them.
        moving, fixed = bag_topic(ports.tf, namespace), bag_topic(ports.tf_static, namespace)
        for topic, most in (moving, _FIRST_TRANSFORMS), (fixed, None):
            if bag.types.get(topic) == ports.tf.message:
                for _, _, transforms in itertools.islice(bag.records([topic]), most):
                    collector.frames.update(transforms)
        # A command without a stamp has only the clock to say when it was sent.
        has_clock = bag.types.get(CLOCK.topic) == CLOCK.message and (
            has_camera or bag.types[commands] == COMMAND_TYPES[False]
        )
        if has_clock:
            topics[CLOCK.topic] = CLOCK
        now = 0.0
        for at, topic, record in progress(
            bag.records(topics), f"Reading {path}", bag.count(topics)
        ):
            now = (record if topic == CLOCK.topic else now) if has_clock else at
            for handler in handlers.get(topic, ()):
                handler(now, record)

    log = collector.log(path.resolve().name, floor_of(path))
    log.is_exchangeable = not ((path if path.is_dir() else path.parent) / NOT_EXCHANGEABLE).exists()
    log.notes[:0] = dict.fromkeys(notes)
    sent, heard = log.commands[:, 0], log.wheels[:, 0]
    if not (len(sent) and len(heard)):
        raise InputError(f"{path}: its commands or its odometry hold no finite values")
    if (gap := max(sent[0], heard[0]) - min(sent[-1], heard[-1])) > _MOST_CLOCK_ERROR:
        raise InputError(
            f"{path}: its commands and its odometry lie {gap:.0f} s apart, so their clocks differ"
        )
    return log


def _labels_on_the_ground(bag: Bag, topic: str, parameters: Parameters) -> list[int]:
    found: set[int] = set()
    for _, _, image in itertools.islice(bag.records([topic]), 0, None, _IMAGE_STRIDE):
        if parameters.camera.segmentation_model or image.pixels.ndim != 2:
            raise InputError("with a colour camera, give each floor's class as --label NAME=NUMBER")
        near = image.pixels[2 * len(image.pixels) // 3 :]
        labels, counts = np.unique(near, return_counts=True)
        is_floor = (counts >= _LEAST_SHARE * near.size) & (labels >= 0) & (labels < _NO_LABEL)
        found.update(labels[is_floor].astype(int).tolist())
    if not 0 < len(found) < MAX_STRETCHES:
        raise InputError(f"{topic} shows {len(found)} floors; give each as --label NAME=NUMBER")
    return sorted(found)
