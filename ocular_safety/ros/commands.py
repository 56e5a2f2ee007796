"""The command line of each node's process. Launch files use it too, so it imports no rclpy."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

SIMULATOR, CONTROLLER = "simulator", "careless_controller"
PLANNER = "safety_planner"
RELAY = "bare_relay"
REFUSED = 78  # the exit code of a node that refuses its parameters, as EX_CONFIG
# Idle threads of these libraries spin, and would take a core from the fast node.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def node_command(
    name: str, file: Path, overrides: Mapping[str, Any] | None = None, **options: Any
) -> list[str]:
    """`options` go to the simulator, the controller, or a `component` named as "module:Class"."""
    settings = {
        "file": os.fspath(file.absolute()),
        "overrides": overrides or {},
        "options": options,
    }
    return [sys.executable, "-m", "ocular_safety.ros", name, json.dumps(settings)]
