"""The parameters by their dotted names, for error messages, declarations and the manual."""

import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic.fields import FieldInfo

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.sources import SourceParameters
from ocular_safety.parameters.types import Group
from ocular_safety.parameters.zones import ZoneParameters


@dataclass(frozen=True)
class NameList:
    """A parameter that lists names, each of which is a group of parameters."""

    field: str  # of `Parameters`
    group: type[Group]
    default: tuple[str, ...]
    most: int

    @property
    def needs(self) -> str:
        return f"a list of {len(self.default)} to {self.most} different names"


LISTS = {
    "observation_sources": NameList("sources", SourceParameters, ("scan",), 32),
    "polygons": NameList("zones", ZoneParameters, (), 16),
}


def catalogue(names: Mapping[str, Iterable[str]]) -> dict[str, FieldInfo]:
    """Every parameter but the lists, given the names in each list."""
    fields: dict[str, FieldInfo] = {}
    groups: dict[str, type[Group]] = {}
    for name, field in Parameters.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Group):
            groups[name] = field.annotation
        elif all(name != listed.field for listed in LISTS.values()):
            fields[name] = field
    for key, listed in LISTS.items():
        groups |= dict.fromkeys(names.get(key, ()), listed.group)
    for prefix, group in groups.items():
        fields |= {f"{prefix}.{name}": field for name, field in group.model_fields.items()}
    return fields


def needs(field: FieldInfo) -> str:
    """The values that a parameter takes, in words."""
    kind = field.annotation
    if kind in (float, int):
        low = next(rule.ge for rule in field.metadata if hasattr(rule, "ge"))
        high = next(rule.le for rule in field.metadata if hasattr(rule, "le"))
        return f"a {'whole ' if kind is int else ''}number from {low:g} to {high:g}"
    if kind is bool:
        return "true or false"
    if kind is str:
        return "text"
    if typing.get_origin(kind) is typing.Literal:
        return " or ".join(typing.get_args(kind))
    is_per_axis = any(hasattr(rule, "max_length") for rule in field.metadata)
    return "three numbers from 0 to 50" if is_per_axis else "a polygon"


def flat_values(parameters: Parameters) -> dict[str, Any]:
    """The values by dotted name, in types that ROS parameters can hold. `validate` undoes it."""
    tree = parameters.model_dump(mode="json")
    corners = tree["robot"]["footprint"]
    tree["robot"]["footprint"] = "" if parameters.robot_radius else str(corners)
    for zone in tree["zones"].values():
        zone["points"] = str(zone["points"])
    for key, listed in LISTS.items():
        groups = tree.pop(listed.field)
        if groups:  # ROS has no type for an empty list
            tree |= {key: list(groups), **groups}
    return flatten(tree)


def flatten(tree: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        found = flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
        if twice := flat.keys() & found.keys():
            raise InputError(f"{min(twice)} is set twice")
        flat |= found
    return flat
