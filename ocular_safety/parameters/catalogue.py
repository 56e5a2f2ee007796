"""The parameters by their dotted names, for error messages, declarations and the manual."""

import typing
from typing import Any

from pydantic.fields import FieldInfo

from ocular_safety.parameters.schema import MAX_SOURCES, Group, Parameters, SourceParameters

SOURCE_LIST = "observation_sources"
SOURCE_LIST_NEEDS = f"a list of 1 to {MAX_SOURCES} different names"


def catalogue(sources: list[str]) -> dict[str, FieldInfo]:
    """Every parameter but the list of sources, given the names in that list."""
    fields: dict[str, FieldInfo] = {}
    groups: dict[str, type[Group]] = {}
    for name, field in Parameters.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Group):
            groups[name] = field.annotation
        elif name != "sources":
            fields[name] = field
    groups |= dict.fromkeys(sources, SourceParameters)
    for prefix, group in groups.items():
        fields |= {f"{prefix}.{name}": field for name, field in group.model_fields.items()}
    return fields


def needs(field: FieldInfo) -> str:
    """The values that a parameter takes, in words."""
    kind = field.annotation
    if kind is float:
        low = next(rule.ge for rule in field.metadata if hasattr(rule, "ge"))
        high = next(rule.le for rule in field.metadata if hasattr(rule, "le"))
        return f"a number from {low:g} to {high:g}"
    if kind is bool:
        return "true or false"
    if kind is str:
        return "text"
    if typing.get_origin(kind) is typing.Literal:
        return " or ".join(typing.get_args(kind))
    is_per_axis = any(hasattr(rule, "max_length") for rule in field.metadata)
    return "three numbers from 0 to 50" if is_per_axis else "a polygon"


def flat_values(parameters: Parameters) -> dict[str, Any]:
    """The values by dotted name, in types that ROS parameters can hold."""
    tree = parameters.model_dump(mode="json")
    sources = tree.pop("sources")
    tree["robot"]["footprint"] = str(tree["robot"]["footprint"])
    return flatten({**tree, SOURCE_LIST: list(sources), **sources})


def flatten(tree: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat
