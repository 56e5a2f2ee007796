"""What a campaign needs from whatever runs a suite."""

import abc
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.simulation.world import Data

OURS, UNFILTERED = "ocular", "none"


class UnavailableError(InputError):
    """A suite cannot run with this robot, or without some data. Other suites may."""


@dataclass(frozen=True)
class Setup:
    parameters: Parameters  # from --params, or else the simulated robot's
    data: Path | None = None  # the folder of public data
    is_own_robot: bool = False  # --params was given

    def data_files(self, folder: str, *patterns: str) -> list[Path]:
        """Those at any depth under that folder of the public data."""
        if self.data is None:
            raise UnavailableError(f"name a folder that holds {folder}/ in --data or OCULAR_DATA")
        files = [file for pattern in patterns for file in (self.data / folder).rglob(pattern)]
        if not files:
            raise UnavailableError(f"{self.data / folder} holds no {' or '.join(patterns)}")
        return sorted(files)


@dataclass(frozen=True)
class Outcome:
    collided: bool
    arrived: bool
    time: float | None  # s until it was first at the goal
    impact_speed: float = 0.0  # m/s
    measures: dict[str, Any] = field(default_factory=dict)  # anything that JSON can hold


class Runner(Data, abc.ABC):
    """Its fields are a suite's `settings`. The same seed must give every filter the same scene."""

    filters: ClassVar[tuple[str, ...]] = (OURS, UNFILTERED)

    def inputs(self, setup: Setup) -> list[Path]:
        """The files that its runs read, other than the bundle. May raise `UnavailableError`."""
        return []

    def offers(self, setup: Setup, name: str) -> bool:
        """Whether this one of `filters` means anything for the robot."""
        return True

    def notes(self, setup: Setup) -> list[str]:
        """What a reader of the results must know."""
        return []

    @abc.abstractmethod
    def within_promise(self, setup: Setup, seed: int) -> bool:
        """Decided from the scenario alone."""

    @abc.abstractmethod
    def run(self, setup: Setup, name: str, seed: int) -> Outcome:
        """One run behind the filter of that name."""
