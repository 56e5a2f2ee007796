"""What a bundle holds."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.novelty import NoveltyDetector
from ocular_safety.conformal.partition import Partition
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.knowledge import MAX_SPEEDS, MAX_STRETCHES

FORMAT_VERSION = 1


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    robot: RobotParameters
    # Each floor's name, and its value in a label image.
    floors: dict[str, Annotated[int, Field(ge=0, le=254)]] = Field(
        min_length=1, max_length=MAX_STRETCHES - 1
    )
    step: float = Field(ge=0.005, le=0.5)  # s that the dynamics model predicts
    latency: float = Field(ge=0.0, le=2.0)  # s before a command reaches that model
    speed_count: int = Field(ge=1, le=MAX_SPEEDS)
    logs: list[str]

    @field_validator("floors")
    @classmethod
    def _check_labels(cls, floors: dict[str, int]) -> dict[str, int]:
        if len(set(floors.values())) < len(floors):
            raise ValueError("two floors share a label")
        return floors


@dataclass(frozen=True)
class ScoredStops:
    """One entry a stop: its score, its leaf, and the axis and speed that it stopped from."""

    scores: Floats
    leaves: Integers
    axes: Integers
    speeds: Floats


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    dynamics_model: bytes
    encoder_model: bytes
    prototypes: Floats  # [floor][feature]: the typical encoding of each floor
    novelty: NoveltyDetector
    partition: Partition
    stops: ScoredStops
    id: str = ""  # of the file's contents

    def __post_init__(self) -> None:
        stops, tree = self.stops, self.partition
        indices = stops.leaves, stops.axes, tree.feature, tree.left, tree.right
        if not (
            all(values.ndim == 1 and values.dtype.kind == "i" for values in indices)
            and self.prototypes.shape == (len(self.manifest.floors), len(self.novelty.spread))
            and stops.scores.shape == stops.leaves.shape == stops.axes.shape == stops.speeds.shape
            and np.isin(stops.leaves, range(self.partition.leaf_count)).all()
            and np.isin(stops.axes, range(len(self.manifest.robot.braking))).all()
            and np.isfinite([*stops.scores, *stops.speeds, *self.prototypes.flat]).all()
        ):
            raise InputError("its arrays do not fit together")

    def check_robot(self, robot: RobotParameters) -> None:
        made_for = self.manifest.robot
        if robot.kind != made_for.kind or set(robot.footprint) != set(made_for.footprint):
            raise InputError("it was made for another robot.kind or robot.footprint")
        if np.greater(robot.max_velocity, made_for.max_velocity).any():
            raise InputError(f"it covers a robot.max_velocity up to {list(made_for.max_velocity)}")
