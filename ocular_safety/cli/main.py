"""The `ocular-safety` command. Each subcommand imports what it needs only when it runs."""

import importlib
import pkgutil
import sys

from ocular_safety import cli
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

_ROS = "ROS 2 and this package's messages are needed: see docs/install.md"
_EXTRAS = {
    "arm": ["pinocchio", "coal"],
    "cluster": ["distributed"],
    "plot": ["jinja2", "matplotlib", "PIL"],
    "sim": ["cma", "joblib", "pybullet", "shapely"],
    "studies": ["cvxpy"],
    "train": ["onnx", "pandas", "sklearn"],
}
_MISSING = {
    "rclpy": _ROS,
    "ocular_safety.msg": _ROS,
    **{name: f"install the extra '{extra}'" for extra in _EXTRAS for name in _EXTRAS[extra]},
}

for _module in pkgutil.iter_modules(cli.__path__, f"{cli.__name__}."):
    if _module.name != __name__:
        importlib.import_module(_module.name)


def main() -> None:
    try:
        app(prog_name="ocular-safety")
    except (InputError, OSError) as error:
        sys.exit(f"ocular-safety: {error}")
    except ModuleNotFoundError as error:
        if error.name not in _MISSING:
            raise
        sys.exit(f"ocular-safety: {error.name} is missing; {_MISSING[error.name]}")
