"""Floors, walls and a goal."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from ocular_safety.errors import InputError
from ocular_safety.parameters.yaml_files import read_yaml
from ocular_safety.resources import resource

_FARTHEST = 100.0  # m; the simulated ground ends there


def _ordered(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if not (box[0] < box[1] and box[2] < box[3]):
        raise ValueError("needs least x, greatest x, least y, greatest y, in that order")
    return box


Coordinate = Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]
Point = tuple[Coordinate, Coordinate]
Box = Annotated[tuple[float, float, float, float], AfterValidator(_ordered)]
Post = tuple[float, float, Annotated[float, Field(gt=0.0)]]  # x, y, radius


class Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def one_of(names: Collection[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"needs one of {', '.join(names)}")
        return name

    return check


class Floor(Data):
    label: int
    friction: tuple[float, float]
    colour: str


def floors() -> dict[str, Floor]:
    return TypeAdapter(dict[str, Floor]).validate_python(read_yaml(resource("sim/floors.yaml")))


FLOORS = floors()
FloorName = Annotated[str, AfterValidator(one_of(FLOORS))]


class Patch(Data):
    floor: FloorName
    box: Box
    friction: float | None = Field(default=None, gt=0.0, le=2.0)  # in place of a draw
    looks_like: FloorName | None = None  # the floor that the camera reports, if another

    @property
    def appearance(self) -> Floor:
        return FLOORS[self.looks_like or self.floor]


class Body(Data):
    """What a run may plant in the robot."""

    payload: float = Field(default=0.0, ge=0.0)  # kg, on top of its own 22
    motor_torque: float = Field(default=8.0, gt=0.0)  # N m at each wheel
    motor_lag: float = Field(default=0.03, gt=0.0)  # s
    command_delay: float = Field(default=0.05, ge=0.01)  # s, give or take 0.01
    outline: list[Point] = []  # a convex footprint in place of its own, m


class Change(Data):
    """Happens `at` a time, and takes `duration` seconds."""

    at: float = Field(ge=0.0)
    duration: float = Field(default=0.0, ge=0.0)
    payload: float = Field(default=0.0, ge=0.0)  # kg added
    brakes: float = Field(default=1.0, gt=0.0, le=1.0)  # the share of their torque that is left
    grip: float = Field(default=1.0, gt=0.0)  # a factor on every floor's friction
    push: tuple[float, float] = (0.0, 0.0)  # m/s added at once, ahead and to the left

    def progress(self, time: float) -> float:
        return min(max((time - self.at) / max(self.duration, 1e-9), 0.0), 1.0)


class World(Data):
    """Where patches overlap the first counts. Outside all, the last one's friction holds."""

    start: tuple[Coordinate, Coordinate, float] = (0.0, 0.0, 0.0)
    goal: Point = (0.0, 0.0)
    patches: list[Patch] = Field(min_length=1)
    walls: list[Box] = []
    posts: list[Post] = []
    body: Body = Body()
    changes: list[Change] = []


Loaded = TypeVar("Loaded", bound=BaseModel)


def load_data(kind: type[Loaded], file: Path) -> Loaded:
    try:
        return kind.model_validate(read_yaml(file))
    except ValidationError as error:
        # A misspelt name also makes the right one missing, and says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = ".".join(map(str, first["loc"])) or "the whole file"
        raise InputError(f"{file}: {where}: {first['msg'].removeprefix('Value error, ')}") from None


def load_world(file: Path) -> World:
    return load_data(World, file)
