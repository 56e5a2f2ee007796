"""Turns values by dotted name into `Parameters`, or refuses them by name."""

import difflib
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import SOURCE_LIST, SOURCE_LIST_NEEDS, catalogue, needs
from ocular_safety.parameters.schema import MAX_SOURCES, Parameters


def validate(values: Mapping[str, Any]) -> Parameters:
    sources = _source_names(values.get(SOURCE_LIST, ["scan"]))
    fields = catalogue(sources)
    tree: dict[str, Any] = {"robot": {}, "camera": {}, "sources": {name: {} for name in sources}}
    problems = []
    for name, value in values.items():
        if name == SOURCE_LIST:
            continue
        group, _, key = name.rpartition(".")
        if name not in fields:
            problems.append(_unknown(name, fields))
        elif group:
            (tree["sources"] if group in sources else tree)[group][key] = value
        else:
            tree[key] = value
    if problems:
        raise InputError("; ".join(problems))
    try:
        return Parameters.model_validate(tree)
    except ValidationError as error:
        problems = [_explain(details, fields, values) for details in error.errors()]
        raise InputError("; ".join(dict.fromkeys(problems))) from None


def _source_names(names: Any) -> list[str]:
    if not (
        isinstance(names, list | tuple)
        and all(isinstance(name, str) and name.isidentifier() for name in names)
        and 1 <= len(set(names)) == len(names) <= MAX_SOURCES
    ):
        raise InputError(f"{SOURCE_LIST} needs {SOURCE_LIST_NEEDS}, not {names!r}")
    for name in names:
        if name in Parameters.model_fields:
            raise InputError(f"{SOURCE_LIST} cannot use the name {name!r}: it is a parameter")
    return list(names)


def _unknown(name: str, fields: Mapping[str, FieldInfo]) -> str:
    group, _, key = name.rpartition(".")
    if group and key in ("type", "topic") and group not in Parameters.model_fields:
        return f"{name} is set, but {group} is not in {SOURCE_LIST}"
    if any(known.startswith(f"{name}.") for known in fields):
        return f"{name} needs parameters indented below it"
    guesses = difflib.get_close_matches(name.lower(), [*fields, SOURCE_LIST], n=1)
    return f"{name} is not a parameter" + (f" (did you mean {guesses[0]}?)" if guesses else "")


def _explain(
    error: ErrorDetails, fields: Mapping[str, FieldInfo], values: Mapping[str, Any]
) -> str:
    parts = [part for part in error["loc"] if isinstance(part, str)]
    name = ".".join(parts[1:] if parts[:1] == ["sources"] else parts)
    reason = error["msg"].removeprefix("Value error, ")
    if name not in fields:
        return reason
    if name not in values:
        return f"{name} is missing: it needs {needs(fields[name])}"
    if error["type"] != "value_error" or reason == "needs a number":
        reason = f"needs {needs(fields[name])}"
    return f"{name} {reason}, not {values[name]!r:.80}"
