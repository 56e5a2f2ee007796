"""Reads a CSV file into a `Log`. docs/formats.md describes the columns."""

from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.logs.collector import in_order
from ocular_safety.logs.csv_table import Table
from ocular_safety.logs.log import Log

SUFFIXES = ".csv", ".tsv", ".txt"
COLUMNS = {
    "commands": ("cmd_vx", "cmd_vy", "cmd_wz"),
    "wheels": ("wheel_vx", "wheel_vy", "wheel_wz"),
    "imu": ("imu_ax", "imu_ay", "imu_wz"),
    "reference": ("ref_x", "ref_y", "ref_yaw"),
}
_NEEDED = "time", "cmd_vx", "cmd_wz", "wheel_vx", "wheel_wz"
_SIDEWAYS = "cmd_vy", "wheel_vy"  # zero if left out
_LONGEST_INTERVAL = 0.5  # s between the wheels' samples, as a rule


def read_csv_log(file: Path) -> Log:
    if not file.is_file():
        raise InputError(f"{file}: no such file")
    table = Table(file, _NEEDED)
    times = table.numbers("time")
    commands, wheels, imu, reference = (_rows(file, table, times, own) for own in COLUMNS.values())
    log = Log(file.name, commands, wheels, imu, reference)
    if min(len(log.commands), len(log.wheels)) < 2:
        raise InputError(f"{file} has too few rows with commands and wheels")
    if (interval := np.median(np.diff(log.wheels[:, 0]))) > _LONGEST_INTERVAL:
        raise InputError(f"{file}: time needs to be in seconds, and steps by {interval:g}")
    if "floor" in table.names:
        floors = table.text("floor").str.normalize("NFKC").str.lower().fillna("").to_numpy(str)
        rows = np.flatnonzero((floors != "") & np.isfinite(times))
        for row in rows[times[rows].argsort(kind="stable")]:
            if not log.floors or log.floors[-1][1] != floors[row]:
                log.floors.append((float(times[row]), str(floors[row])))
    known = {"", "time", "floor", *(name for names in COLUMNS.values() for name in names)}
    if unknown := [name for name in table.names if name not in known]:
        log.notes.append(f"these columns are not read: {', '.join(unknown):.200}")
    return log


def _rows(file: Path, table: Table, times: Floats, names: tuple[str, ...]) -> Floats:
    """A sensor has a sample in each row where its cells are filled."""
    given = [name for name in names if name in table.names]
    if not given:
        return np.zeros((0, 1 + len(names)))
    if lacking := [name for name in names if name not in (*given, *_SIDEWAYS)]:
        raise InputError(f"{file} has the column {given[0]}, and lacks {lacking[0]}")
    values = {"time": times} | {name: table.numbers(name) for name in given}
    is_filled = np.isfinite(list(values.values()))
    if (partial := np.flatnonzero(is_filled[1:].any(axis=0) & ~is_filled.all(axis=0))).size:
        empty = list(values)[int(is_filled[:, partial[0]].argmin())]
        raise InputError(f"{file}, line {table.lines[partial[0]]}: {empty} needs a finite number")
    zeros = np.zeros_like(times)
    return in_order(np.column_stack([values.get(name, zeros) for name in ("time", *names)]))
