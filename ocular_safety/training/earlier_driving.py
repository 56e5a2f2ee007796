"""Adds what earlier logs and bundles hold of a floor to a drive's tally."""

from pathlib import Path

import numpy as np

from ocular_safety.bundle.files import read_bundle
from ocular_safety.dynamics.compact import speed_grid
from ocular_safety.dynamics.features import entry_features
from ocular_safety.errors import InputError
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.drive_log import bag_topic, floor_of
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.tally import SIDEWAYS, STRAIGHT, TURNING, Tally
from ocular_safety.stack.ports import COMMAND_TYPES, Ports


def count_earlier(
    tally: Tally, path: Path, floor: str, parameters: Parameters, namespace: str
) -> None:
    """A log of another floor adds nothing. One that names no floor is taken to be of this one."""
    if path.suffix.lower() == ".bundle":
        _count_bundle(tally, path, floor, parameters)
        return
    topic = bag_topic(Ports(parameters).command_out, namespace)
    with Bag(path) as bag:
        if bag.types.get(topic) not in COMMAND_TYPES.values():
            raise InputError(f"bag {path} has no commands on {topic}")
        if floor_of(path) in ("", floor):
            for recorded_at, _, command in bag.records([topic]):
                tally.on_command(command.stamp or recorded_at, command)
    tally.start_log()


def _count_bundle(tally: Tally, path: Path, floor: str, parameters: Parameters) -> None:
    bundle = read_bundle(path)
    bundle.check_robot(parameters.robot)
    is_floor = np.array([name == floor for name in bundle.manifest.floors])
    if not is_floor.any():
        return
    features = entry_features(speed_grid(bundle.manifest), bundle.prototypes[is_floor])
    leaves = bundle.partition.leaves(features.reshape(-1, features.shape[-1]))
    stops = bundle.stops
    # A bundle does not say which stops were in a turn.
    for number, index in enumerate(np.flatnonzero(np.isin(stops.leaves, leaves))):
        kind = SIDEWAYS if stops.axes[index] else (STRAIGHT, TURNING)[number % 2]
        tally.add(kind, float(stops.speeds[index]))
