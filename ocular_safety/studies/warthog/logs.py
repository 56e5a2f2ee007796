"""Reads the Warthog logs of DRIVE (Norlab, Université Laval; arXiv 2309.10718), as CSV files.

A run is a series of steps: one random command each, held for 6 s and sampled at 20 Hz.
"""

import gzip
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.logs.csv_table import Table
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.training.model.drives import Drive

TERRAINS = "asphalt", "gravel", "ice", "sand"
RUNS = "asphalt_1", "asphalt_2", "gravel_1", "ice_1", "sand_1", "sand_3", "grass_slow"
PERIOD, ROWS = 0.05, 120  # s, and rows of a step
FIRST_ROW, STRIDE, AHEAD = 3, 5, 10  # where predictions are made, and how many rows ahead
ROBOT = RobotParameters.model_validate(
    {
        "kind": "differential",
        "footprint": [(0.76, 0.69), (0.76, -0.69), (-0.76, -0.69), (-0.76, 0.69)],
        "max_velocity": (5.0, 0.0, 4.0),
        "braking": (3.0, 0.0, 3.0),
        "latency": 0.2,
    }
)
_WHEEL_RADIUS, _BASELINE = 0.3, 1.08  # m
_LEAST_STEPS, _MOST_BYTES = 9, 20_000_000
_COLUMNS = ["step", "cmd_v", "cmd_w", "wheel_left", "wheel_right", "gyro_z"]


@dataclass(frozen=True)
class Run:
    """The arrays are [step][row][axis]."""

    terrain: str
    commands: Floats
    wheels: Floats
    velocity: Floats  # ahead by the wheels, since poses come too seldom; turning by the gyro

    def drive(self, step: int, task: int = 0) -> Drive:
        """Its commands are known by the first prediction. Wheels stand in for the one before."""
        stamps, commands = np.arange(ROWS) * PERIOD, self.commands[step]
        held = commands[FIRST_ROW]
        sent = np.array([-1.0, stamps[(commands == held).all(axis=1).argmax()]])
        both = np.array([self.wheels[step, 0], held])
        return Drive(task, stamps, self.velocity[step], sent, both, self.wheels[step])


def read_runs(folder: Path) -> list[Run]:
    return [_read(folder / f"{name}.csv.gz") for name in RUNS]


def _columns(file: Path) -> Floats:
    """[row][column], without the empty rows."""
    try:
        with gzip.open(file) as stream:
            content = stream.read(_MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file} is no Warthog log: {error}") from None
    if len(content) > _MOST_BYTES:
        raise InputError(f"{file} unpacks to more than the limit of {_MOST_BYTES:,} bytes")
    with tempfile.NamedTemporaryFile() as plain:
        Path(plain.name).write_bytes(content)
        try:
            table = Table(Path(plain.name), _COLUMNS)
            values = np.column_stack([table.numbers(name) for name in _COLUMNS])
        except InputError as error:
            raise InputError(str(error).replace(plain.name, str(file))) from None
    is_filled = ~np.isnan(values).all(axis=1, keepdims=True)
    if len(gaps := np.argwhere(~np.isfinite(values) & is_filled)):
        row, column = gaps[0]
        raise InputError(f"{file}, line {table.lines[row]}: {_COLUMNS[column]} needs a number")
    return values[np.ravel(is_filled)]


def _read(file: Path) -> Run:
    values = _columns(file)
    steps, sizes = np.unique(values[:, 0], return_counts=True)
    if (odd := sizes != ROWS).any():
        raise InputError(f"{file}: step {steps[odd][0]:g} has {sizes[odd][0]} rows, not {ROWS}")
    if len(steps) < _LEAST_STEPS:
        raise InputError(f"{file} needs at least {_LEAST_STEPS} steps, not {len(steps)}")
    rows = values[values[:, 0].argsort(kind="stable")].reshape(-1, ROWS, len(_COLUMNS))
    _, speed, turn, left, right, gyro = np.moveaxis(rows, 2, 0)
    ahead, aside = (left + right) * _WHEEL_RADIUS / 2.0, np.zeros_like(speed)
    return Run(
        file.name.split("_")[0],
        commands=np.dstack([speed, aside, turn]),
        wheels=np.dstack([ahead, aside, (right - left) * _WHEEL_RADIUS / _BASELINE]),
        velocity=np.dstack([ahead, aside, gyro]),
    )
