"""A safety filter between a robot's controller and its motors."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ocular_safety.errors import InputError
    from ocular_safety.filter.safety_filter import SafetyFilter
    from ocular_safety.training.from_arrays import calibrated_filter

__all__ = ["InputError", "SafetyFilter", "calibrated_filter"]

_HOMES = {
    "InputError": "errors",
    "SafetyFilter": "filter.safety_filter",
    "calibrated_filter": "training.from_arrays",
}


def __getattr__(name: str) -> Any:
    # Importing the messages, or asking for --help, must not load numba.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
