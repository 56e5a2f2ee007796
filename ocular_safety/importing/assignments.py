"""Reads the values given with `--set`."""

import collections
from collections.abc import Iterable
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import LISTS, catalogue
from ocular_safety.parameters.yaml_files import parse_yaml


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """YAML, except that a parameter that takes text gets it as typed."""
    given: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        name = name.removesuffix(":")  # as ROS spells it, name:=value
        if not name or not equals:
            raise InputError(f"--set needs NAME=VALUE, not {assignment!r:.80}")
        if name in given:
            raise InputError(f"--set gives {name} twice")
        is_quoted = text[:1] in ("'", '"')
        is_literal = _takes_text(name) and not is_quoted
        given[name] = text if is_literal else parse_yaml(text, f"--set {name}")
        if given[name] is None:
            raise InputError(f"--set {name} needs a value")
    return given


def _takes_text(name: str) -> bool:
    group = name.partition(".")[0]
    fields = collections.ChainMap(catalogue({}), *(catalogue({key: [group]}) for key in LISTS))
    return name in fields and (fields[name].annotation is str or name.endswith("type"))
