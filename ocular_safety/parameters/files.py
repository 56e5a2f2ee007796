"""Reads a ROS 2 parameter file."""

import fnmatch
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import flatten
from ocular_safety.parameters.schema import FILTER_NODE, Parameters, StackParameters
from ocular_safety.parameters.validation import validate_any, wheeled_only
from ocular_safety.parameters.yaml_files import read_yaml

_PATHS = (
    "bundle",
    "recording_folder",
    "adaptation.state_folder",
    "camera.segmentation_model",
    "people.model",
    "robot.urdf",
)
_SECTION = "ros__parameters"


def load_parameters(
    path: str | os.PathLike[str],
    namespace: str = "",
    overrides: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> Parameters:
    """Those of a wheeled robot, for what can serve no other kind."""
    parameters = load_any_parameters(path, namespace, overrides, defaults)
    try:
        return wheeled_only(parameters)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_any_parameters(
    path: str | os.PathLike[str],
    namespace: str = "",
    overrides: Mapping[str, Any] | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> StackParameters:
    """The parameters under `/**`, `safety_filter` and `node_name`. Others are left alone."""
    file = Path(path)
    sections = dict(_sections(read_yaml(file)))
    node = (overrides or {}).get("node_name") or _node_name(sections, namespace)
    values = dict(defaults or {})
    for section in _select(sections, namespace, str(node), file):
        values |= flatten(section)
    for name in _PATHS:
        if isinstance(values.get(name), str) and values[name] and "://" not in values[name]:
            values[name] = os.path.normpath(
                file.absolute().parent / Path(values[name]).expanduser()
            )
    try:
        return validate_any({**values, **(overrides or {})})
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _sections(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if key == _SECTION:
            yield prefix, value
        else:
            yield from _sections(value, f"{prefix}/{str(key).strip('/')}")


def _matching(sections: dict[str, Any], namespace: str, *nodes: str) -> list[str]:
    """The names of the sections for any of these nodes, the most general first."""

    def applies(name: str, node: str) -> bool:
        full_name = _full_name(namespace, node)
        return name in ("/**", f"/**/{node}", f"/{node}") or fnmatch.fnmatchcase(full_name, name)

    def rank(name: str) -> tuple[int, bool]:
        scope, _, last = name.rpartition("/")
        return ("*" not in last) + len(scope.replace("*", "")), last != FILTER_NODE

    return sorted((name for name in sections if any(applies(name, n) for n in nodes)), key=rank)


def _node_name(sections: dict[str, Any], namespace: str) -> Any:
    """A section counts if it is the filter's by default, or under the name that it gives."""
    given = {
        name: section["node_name"]
        for name, section in sections.items()
        if isinstance(section, dict) and "node_name" in section
    }
    names = _matching(given, namespace, FILTER_NODE) or [
        name for name in given if name in _matching(given, namespace, str(given[name]))
    ]
    return given[names[-1]] if names else FILTER_NODE


def _select(
    sections: dict[str, Any], namespace: str, node: str, file: Path
) -> list[dict[str, Any]]:
    names = _matching(sections, namespace, FILTER_NODE, node)
    endings = f"/{FILTER_NODE}", f"/{node}"
    elsewhere = [name for name in sections if name.endswith(endings) and name not in names]
    if elsewhere and not namespace:
        raise InputError(f"{file}: has parameters for {', '.join(elsewhere)}: give the namespace")
    if not names or not all(isinstance(sections[name], dict) for name in names):
        full_name = _full_name(namespace, node)
        raise InputError(
            f"{file}: needs parameters under '/**:' or '{full_name}:', then '{_SECTION}:'"
        )
    return [sections[name] for name in names]


def _full_name(namespace: str, node: str) -> str:
    return "/" + f"{namespace.strip('/')}/{node}".lstrip("/")
