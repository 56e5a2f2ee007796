"""Finds a URDF's file."""

import importlib.util
import os
from pathlib import Path

from ocular_safety.errors import InputError


def locate(urdf: str) -> Path:
    """`package://` means a ROS package's share folder, or else a Python package."""
    if not urdf.startswith("package://"):
        return Path(urdf.removeprefix("file://"))
    package, _, relative = urdf.removeprefix("package://").partition("/")
    folders = [share / package for share in share_folders()]
    if package.isidentifier() and (spec := importlib.util.find_spec(package)):
        folders += map(Path, spec.submodule_search_locations or ())
    for folder in folders:
        if (folder / relative).is_file():
            return folder / relative
    raise InputError(f"robot.urdf: no installed package holds {urdf}")


def share_folders() -> list[Path]:
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return [Path(prefix, "share") for prefix in prefixes if prefix]
