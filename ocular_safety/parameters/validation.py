"""Turns values by dotted name into `Parameters`, or refuses them by name."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import LISTS, catalogue, groups_of, lists_of, needs
from ocular_safety.parameters.footprint import circle_corners
from ocular_safety.parameters.kinds import KINDS, WHEELED, kind_named
from ocular_safety.parameters.schema import Parameters, StackParameters

_MOST_NAMED = 8


def validate(values: Mapping[str, Any]) -> Parameters:
    return wheeled_only(validate_any(values))


def wheeled_only(parameters: StackParameters) -> Parameters:
    if not isinstance(parameters, Parameters):
        raise InputError(f"robot.kind is {parameters.robot.kind}, and this serves wheeled robots")
    return parameters


def validate_any(values: Mapping[str, Any]) -> StackParameters:
    refuse_unknown(values)
    schema, names = _schema(values), _listed_names(values)
    fields, values = catalogue(names, schema), _with_circle(values)
    tree: dict[str, Any] = {name: {} for name in groups_of(schema)}
    groups = {"": tree, **tree}
    for key, listed in lists_of(schema).items():
        tree[listed.field] = {name: {} for name in names[key]}
        groups |= tree[listed.field]
    for name in values.keys() & fields.keys():
        group, _, key = name.rpartition(".")
        groups[group][key] = values[name]
    try:
        return schema.model_validate(tree)
    except ValidationError as error:
        problems = [_explain(details, fields, values) for details in error.errors()]
        raise InputError("; ".join(dict.fromkeys(problems))) from None


def refuse_unknown(values: Mapping[str, Any]) -> None:
    schema = _schema(values)
    fields, lists = catalogue(_listed_names(values), schema), lists_of(schema)
    if unknown := [name for name in values if name not in fields and name not in lists]:
        problems = [_unknown(name, fields) for name in unknown[:_MOST_NAMED]]
        more = f"; and {len(unknown) - _MOST_NAMED} more" if unknown[_MOST_NAMED:] else ""
        raise InputError("; ".join(problems) + more)


def _schema(values: Mapping[str, Any]) -> type[StackParameters]:
    kind = values.get("robot.kind")
    return (kind_named(kind) if isinstance(kind, str) else WHEELED).schema


def _listed_names(values: Mapping[str, Any]) -> dict[str, list[str]]:
    schema = _schema(values)
    found, taken = {}, {*schema.model_fields, *LISTS}
    for key, listed in lists_of(schema).items():
        names = values.get(key, listed.default)
        if not (
            isinstance(names, list | tuple)
            and all(isinstance(name, str) and name and "." not in name for name in names)
            and listed.least <= len(set(names)) == len(names) <= listed.most
        ):
            raise InputError(f"{key} needs {listed.needs}, not {names!r:.80}")
        if used := taken.intersection(names):
            raise InputError(f"{key} cannot use the name {min(used)!r}, which is taken")
        found[key] = list(names)
        taken.update(names)
    return found


def _with_circle(values: Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        radius = float(values.get("robot_radius", 0.0))
    except (OverflowError, TypeError, ValueError):
        return values  # the schema names the fault
    if not radius > 0.0:
        return values
    if values.get("robot.footprint") not in (None, "", "[]"):
        raise InputError("robot_radius and robot.footprint are both set: keep one")
    return {**values, "robot.footprint": circle_corners(radius)}


def _unknown(name: str, fields: Mapping[str, FieldInfo]) -> str:
    group, _, key = name.rpartition(".")
    if name in LISTS or any(name in catalogue({}, kind.schema) for kind in KINDS.values()):
        return f"{name} is a parameter of another robot.kind"
    if group and not any(known.startswith(f"{group}.") for known in fields):
        lists = [each for each, listed in LISTS.items() if key in listed.group.model_fields]
        if lists:
            return f"{name} is set, but {group} is not in {' or '.join(lists)}"
    if any(known.startswith(f"{name}.") for known in fields):
        return f"{name} needs parameters indented below it"
    guesses = difflib.get_close_matches(name.lower(), [*fields, *LISTS], n=1)
    return f"{name} is not a parameter" + (f" (did you mean {guesses[0]}?)" if guesses else "")


def _explain(
    error: ErrorDetails, fields: Mapping[str, FieldInfo], values: Mapping[str, Any]
) -> str:
    parts = [part for part in error["loc"] if isinstance(part, str)]
    is_listed = any(parts[:1] == [listed.field] for listed in LISTS.values())
    name = ".".join(parts[1:] if is_listed else parts)
    reason = error["msg"].removeprefix("Value error, ")
    if name not in fields:
        return f"{name}.{reason}" if is_listed else reason
    if name not in values:
        return f"{name} is missing: it needs {needs(fields[name])}"
    if values[name] is None:
        return f"{name} is empty: it needs {needs(fields[name])}"
    if error["type"] != "value_error" or reason == "needs a number":
        reason = f"needs {needs(fields[name])}"
    return f"{name} {reason}, not {values[name]!r:.80}"
