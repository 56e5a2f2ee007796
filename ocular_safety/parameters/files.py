"""Reads a ROS 2 parameter file."""

import fnmatch
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import flatten
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.validation import validate
from ocular_safety.parameters.yaml_files import read_yaml

FILTER_NODE = "safety_filter"
_PATHS = "bundle", "camera.segmentation_model"
_SECTION = "ros__parameters"


def load_parameters(
    path: str | os.PathLike[str],
    namespace: str = "",
    overrides: Mapping[str, Any] | None = None,
) -> Parameters:
    """The parameters under `/**` and `safety_filter`. Other nodes' sections are left alone."""
    file = Path(path)
    values: dict[str, Any] = {}
    for section in _select(dict(_sections(read_yaml(file))), namespace, file):
        values |= flatten(section)
    for name in _PATHS:
        if isinstance(values.get(name), str) and values[name]:
            values[name] = os.path.normpath(
                file.absolute().parent / Path(values[name]).expanduser()
            )
    try:
        return validate({**values, **(overrides or {})})
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _sections(tree: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items() if isinstance(tree, dict) else ():
        if key == _SECTION:
            yield prefix, value
        else:
            yield from _sections(value, f"{prefix}/{str(key).strip('/')}")


def _select(sections: dict[str, Any], namespace: str, file: Path) -> list[dict[str, Any]]:
    """The sections that apply, the most general first."""
    node = "/" + f"{namespace.strip('/')}/{FILTER_NODE}".lstrip("/")
    general = ("/**", f"/**/{FILTER_NODE}", f"/{FILTER_NODE}")
    names = [name for name in sections if name in general or fnmatch.fnmatchcase(node, name)]
    elsewhere = [name for name in sections if name.endswith(general[2]) and name not in names]
    if elsewhere and not namespace:
        raise InputError(f"{file}: has parameters for {', '.join(elsewhere)}: give the namespace")
    if not names or not all(isinstance(sections[name], dict) for name in names):
        raise InputError(f"{file}: needs parameters under '/**:' or '{node}:', then '{_SECTION}:'")
    return [sections[name] for name in sorted(names, key=lambda name: len(name.replace("*", "")))]
