"""Reads the Warthog logs of DRIVE (Norlab, Université Laval; arXiv 2309.10718), as CSV files.

A run is a series of steps: one random command each, held for 6 s and sampled at 20 Hz.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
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


def _read(file: Path) -> Run:
    try:
        table = pd.read_csv(file, usecols=_COLUMNS, dtype=float)[_COLUMNS].dropna(how="all")
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{file} is no Warthog log: {' '.join(str(error).split())}") from error
    sizes = table.groupby("step").size()
    if len(sizes) < 9 or (sizes != ROWS).any() or not np.isfinite(table.to_numpy()).all():
        raise InputError(f"{file} needs at least 9 steps of {ROWS} rows of finite numbers")
    rows = table.sort_values("step", kind="stable").to_numpy().reshape(-1, ROWS, len(_COLUMNS))
    _, speed, turn, left, right, gyro = np.moveaxis(rows, 2, 0)
    ahead, aside = (left + right) * _WHEEL_RADIUS / 2.0, np.zeros_like(speed)
    return Run(
        file.name.split("_")[0],
        commands=np.dstack([speed, aside, turn]),
        wheels=np.dstack([ahead, aside, (right - left) * _WHEEL_RADIUS / _BASELINE]),
        velocity=np.dstack([ahead, aside, gyro]),
    )
