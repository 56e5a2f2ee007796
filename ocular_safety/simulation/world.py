"""Floors, walls and a goal."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from ocular_safety.errors import InputError
from ocular_safety.parameters.yaml_files import read_yaml
from ocular_safety.resources import resource

Box = tuple[float, float, float, float]  # least x, greatest x, least y, greatest y


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Floor(_Data):
    label: int
    friction: tuple[float, float]
    colour: str


def floors() -> dict[str, Floor]:
    return TypeAdapter(dict[str, Floor]).validate_python(read_yaml(resource("sim/floors.yaml")))


FLOORS = floors()


class Patch(_Data):
    floor: str
    box: Box

    @field_validator("floor")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in FLOORS:
            raise ValueError(f"needs one of {', '.join(FLOORS)}")
        return name


class World(_Data):
    """Outside every patch, the last one's friction holds."""

    start: tuple[float, float, float] = (0.0, 0.0, 0.0)
    goal: tuple[float, float] = (0.0, 0.0)
    patches: list[Patch] = Field(min_length=1)
    walls: list[Box] = []


def load_world(file: Path) -> World:
    try:
        return World.model_validate(read_yaml(file))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the world"
        raise InputError(f"{file}: {where}: {first['msg']}") from None
