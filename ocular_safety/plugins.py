"""Finds what a parameter names as `module:name`: a risk measure, a converter or a kind of robot.

Only parameters name code. A bundle or a log never does.
"""

import pkgutil
from typing import Any

from ocular_safety.errors import InputError, one_line

PLUGIN_NAME = r"^[A-Za-z_][\w.]*:[A-Za-z_][\w.]*$"


def load_plugin(parameter: str, name: str, expected: type) -> Any:
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:  # noqa: BLE001  # importing runs the module, which may raise anything
        raise InputError(f"{parameter}: {name} cannot be loaded: {one_line(error)}") from None
    if not isinstance(found, expected):
        kinds = f"a {expected.__name__}, not a {type(found).__name__}"
        raise InputError(f"{parameter}: {name} needs to be {kinds}")
    return found
