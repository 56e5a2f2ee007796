"""The kinds of value that parameters take."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from ocular_safety.parameters.footprint import parse_footprint
from ocular_safety.plugins import PLUGIN_NAME

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def _refuse_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("needs a number")
    return value


def _check_topic(name: str) -> str:
    if not re.fullmatch(rf"/?{_NAME}(/{_NAME})*", name):
        raise ValueError("needs a ROS topic name: letters, digits and _, with / between parts")
    return name


def _check_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError("needs a ROS node name: letters, digits and _")
    return name


@dataclass(frozen=True)
class Needs:
    """Says in words what a parameter takes, where its type does not."""

    text: str


Corners = tuple[tuple[float, float], ...]
Number = Annotated[float, BeforeValidator(_refuse_flag)]
Count = Annotated[int, BeforeValidator(_refuse_flag)]
NodeName = Annotated[str, AfterValidator(_check_name)]
Topic = Annotated[str, AfterValidator(_check_topic)]
OptionalTopic = Annotated[str, AfterValidator(lambda name: name and _check_topic(name))]
OptionalPlugin = Annotated[str, Field(pattern=f"^$|{PLUGIN_NAME}"), Needs("module:name, or empty")]
AxisValue = Annotated[Number, Field(ge=0.0, le=50.0)]
PerAxis = Annotated[
    tuple[AxisValue, ...], Field(min_length=3, max_length=3), Needs("three numbers from 0 to 50")
]
Polygon = Annotated[Corners, BeforeValidator(parse_footprint)]
OptionalPolygon = Annotated[
    Corners,
    BeforeValidator(lambda value: () if value in ("", "[]", [], ()) else parse_footprint(value)),
]


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
