"""What a bundle holds."""

from dataclasses import astuple, dataclass
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.novelty import NoveltyDetector
from ocular_safety.conformal.partition import Partition
from ocular_safety.conformal.threshold import leaf_thresholds
from ocular_safety.errors import InputError
from ocular_safety.parameters.kinds import AnyRobot
from ocular_safety.parameters.robot import RobotLimits, RobotParameters
from ocular_safety.records.knowledge import MAX_SPEEDS, MAX_STRETCHES
from ocular_safety.records.prior import Prior

FORMAT_VERSION = 2
NO_PRIOR = Prior(*np.zeros((4, 0)))
MOTION_FEATURES = 2  # a stop's axis and speed, which come before its encoding


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    robot: AnyRobot
    # Each floor's name, and its value in a label image.
    floors: dict[str, Annotated[int, Field(ge=0, le=254)]] = Field(
        min_length=1, max_length=MAX_STRETCHES - 1
    )
    step: float = Field(ge=0.005, le=0.5)  # s that the dynamics model predicts
    latency: float = Field(ge=0.0, le=2.0)  # s before a command reaches that model
    speed_count: int = Field(ge=1, le=MAX_SPEEDS)
    logs: list[str]
    # For each leaf, how many successive stops count as one independent stop; empty for 1 in all.
    block_lengths: list[Annotated[int | float, Field(ge=1, le=1_000_000)]] = []
    # With which each leaf keeps to the risk; at 0 it does so on average over calibrations.
    confidence: float = Field(default=0.0, ge=0.0, lt=1.0)
    declared_axes: list[Annotated[int, Field(ge=0, le=2)]] = []  # these rely on `robot.braking`
    settings: dict[str, JsonValue] = {}  # the parameters with which the logs were read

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
    encoder_model: bytes  # empty, with no novelty detector, if no camera told the floors apart
    prototypes: Floats  # [floor][feature]: each floor's typical appearance, and then its numbers
    novelty: NoveltyDetector | None
    partition: Partition
    stops: ScoredStops
    id: str = ""  # of the file's contents
    prior: Prior = NO_PRIOR  # on those numbers

    def __post_init__(self) -> None:
        stops, tree = self.stops, self.partition
        indices = stops.leaves, stops.axes, tree.feature, tree.left, tree.right
        if not (
            all(values.ndim == 1 and values.dtype.kind == "i" for values in indices)
            and self.prototypes.ndim == 2
            and len(self.prototypes) == len(self.manifest.floors)
            and len(self.manifest.block_lengths) in (0, tree.leaf_count)
            and self._has_sound_prior()
            and (self.novelty is not None) == self.has_camera
            and (self.novelty is None or len(self.novelty.spread) == self.appearance_size)
            # The numbers change in service, and a stop's leaf must not.
            and tree.feature.max() < MOTION_FEATURES + self.appearance_size
            and stops.scores.shape == stops.leaves.shape == stops.axes.shape == stops.speeds.shape
            and np.isin(stops.leaves, range(self.partition.leaf_count)).all()
            and np.isin(stops.axes, range(len(self.manifest.robot.braking))).all()
            and np.isfinite([*stops.scores, *stops.speeds, *self.prototypes.flat]).all()
        ):
            raise InputError("its arrays do not fit together")

    @property
    def ground_robot(self) -> RobotParameters:
        if not isinstance(self.manifest.robot, RobotParameters):
            raise InputError("the bundle is an arm's")
        return self.manifest.robot

    @property
    def has_camera(self) -> bool:
        """If not, the labels in the manifest only number the floors."""
        return bool(self.encoder_model)

    @property
    def appearance_size(self) -> int:
        return int(self.prototypes.shape[1] - len(self.prior.std))

    def thresholds(self, risk: float, stops: tuple[Floats, Integers] | None = None) -> Floats:
        """For each leaf, from its own scores and leaves or from other `stops`."""
        scores, leaves = stops or (self.stops.scores, self.stops.leaves)
        count, manifest = self.partition.leaf_count, self.manifest
        return leaf_thresholds(
            scores, leaves, count, risk, manifest.block_lengths, manifest.confidence
        )

    def _has_sound_prior(self) -> bool:
        prior, parts = self.prior, astuple(self.prior)
        return bool(
            all(part.shape == (prior.std.size,) and np.isfinite(part).all() for part in parts)
            and self.appearance_size >= 0
            and ((prior.std >= 0.0) & (prior.low <= prior.high) & (prior.forgetting >= 0.0)).all()
        )

    def check_robot(self, robot: RobotLimits) -> None:
        if mismatch := self.manifest.robot.mismatch(robot):
            raise InputError(mismatch)
