"""The parameters by their dotted names, for error messages, declarations and the manual."""

import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic.fields import FieldInfo

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.parameters.sources import SourceParameters
from ocular_safety.parameters.types import Corners, Group, Needs
from ocular_safety.parameters.zones import ZoneParameters

_IN_WORDS: dict[object, str] = {
    float: "a number",
    int: "a whole number",
    bool: "true or false",
    str: "text",
    Corners: "a polygon",
}


@dataclass(frozen=True)
class NameList:
    """A parameter that lists names, each of which is a group of parameters."""

    field: str  # of `Parameters`
    group: type[Group]
    default: tuple[str, ...]
    least: int
    most: int

    @property
    def needs(self) -> str:
        return f"a list of {self.least} to {self.most} different names"


LISTS = {
    "observation_sources": NameList("sources", SourceParameters, ("scan",), 1, 32),
    "polygons": NameList("zones", ZoneParameters, (), 0, 16),
}


def lists_of(schema: type[StackParameters]) -> dict[str, NameList]:
    return {
        key: replace(listed, least=0) if listed.field in schema.may_be_empty else listed
        for key, listed in LISTS.items()
        if listed.field in schema.model_fields
    }


def groups_of(schema: type[StackParameters]) -> dict[str, type[Group]]:
    return {
        name: field.annotation
        for name, field in schema.model_fields.items()
        if isinstance(field.annotation, type) and issubclass(field.annotation, Group)
    }


def catalogue(
    names: Mapping[str, Iterable[str]], schema: type[StackParameters] = Parameters
) -> dict[str, FieldInfo]:
    """Every parameter but the lists, given the names in each list."""
    groups = groups_of(schema)
    nested = {*groups, *(listed.field for listed in LISTS.values())}
    fields = {name: field for name, field in schema.model_fields.items() if name not in nested}
    for key, listed in lists_of(schema).items():
        groups |= dict.fromkeys(names.get(key, ()), listed.group)
    for prefix, group in groups.items():
        fields |= {f"{prefix}.{name}": field for name, field in group.model_fields.items()}
    return fields


def needs(field: FieldInfo) -> str:
    """The values that a parameter takes, in words."""
    kind, rules = field.annotation, field.metadata
    if worded := [rule.text for rule in rules if isinstance(rule, Needs)]:
        return worded[0]
    if typing.get_origin(kind) is typing.Literal:
        return " or ".join(typing.get_args(kind))
    low = [f" from {rule.ge:g}" for rule in rules if hasattr(rule, "ge")]
    high = [f" to {rule.le:g}" for rule in rules if hasattr(rule, "le")]
    return "".join([_IN_WORDS.get(kind, str(kind)), *low, *high])


def flat_values(parameters: StackParameters) -> dict[str, Any]:
    """The values by dotted name, in types that ROS parameters can hold. `validate` undoes it."""
    tree = parameters.model_dump(mode="json")
    if corners := tree["robot"].get("footprint"):
        tree["robot"]["footprint"] = "" if tree.get("robot_radius") else str(corners)
    for zone in tree.get("zones", {}).values():
        zone["points"] = str(zone["points"])
    for key, listed in lists_of(type(parameters)).items():
        groups = tree.pop(listed.field)
        tree |= {key: list(groups), **groups}
    # ROS has no type for an empty list, so one is left out unless that would bring a default back.
    kept = [key for key, listed in LISTS.items() if listed.default]
    return {name: value for name, value in flatten(tree).items() if value != [] or name in kept}


def flatten(tree: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        found = flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
        if twice := flat.keys() & found.keys():
            raise InputError(f"{min(twice)} is set twice")
        flat |= found
    return flat
