"""Reads the logs that a command names."""

import math
from collections.abc import Sequence
from pathlib import Path

from ocular_safety.errors import InputError
from ocular_safety.logs.bag_log import read_bag_log
from ocular_safety.logs.csv_log import SUFFIXES, read_csv_log
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress


def read_logs(
    arguments: Sequence[str],
    parameters: Parameters,
    namespace: str,
    labels: Sequence[int],
    progress: Progress,
) -> list[Log]:
    """Each argument is PATH or FLOOR=PATH."""
    named = [_floor_and_path(argument) for argument in arguments]
    logs: list[Log] = []
    for floor, path in named:
        if path.suffix.lower() in SUFFIXES:
            log = read_csv_log(path)
        else:
            log = read_bag_log(path, parameters, namespace, labels, progress)
        if floor:
            log.floors = [(-math.inf, floor)]
        # A stop that counted twice would be scored by a model that had been fitted to it.
        for earlier in logs:
            if earlier.wheels.tobytes() == log.wheels.tobytes():
                raise InputError(f"{path} is the same recording as {earlier.name}")
        logs.append(log)
    return logs


def _floor_and_path(argument: str) -> tuple[str, Path]:
    floor, _, path = argument.partition("=")
    if not path or Path(argument).exists():
        floor, path = "", argument
    if not (found := Path(path).expanduser()).exists():
        raise InputError(f"log {path}: no such file or folder")
    return floor.strip().lower(), found
