"""The few numbers that the reducing node needs of the filter, and that can change while it runs."""

import json

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.footprint import parse_footprint
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.parameters.validation import validate_any

_OF_A_SOURCE = "min_range", "min_height", "max_height", "invalid_is_free"
_OF_AN_ARM = "body_padding", "cloud_resolution", "workspace", "margin", "docking_margin"
_OTHERS = "robot.max_slope", "source_timeout", "max_source_timeout"
_FOOTPRINT = "footprint"


def _shared_names(parameters: StackParameters) -> set[str]:
    """A message may set no others: some parameters name code or files."""
    of_sources = (f"{source}.{name}" for source in parameters.sources for name in _OF_A_SOURCE)
    return {*of_sources, *_OF_AN_ARM, *_OTHERS}


def write_settings(parameters: StackParameters, footprint: Floats | None) -> str:
    names = _shared_names(parameters)
    shared = {name: value for name, value in flat_values(parameters).items() if name in names}
    return json.dumps(shared | {_FOOTPRINT: None if footprint is None else footprint.tolist()})


def read_settings(text: str, own: StackParameters) -> tuple[StackParameters, Floats | None]:
    """`own` with the filter's numbers, which the schema checks, and the footprint."""
    try:
        shared = dict(json.loads(text))
        corners = shared.pop(_FOOTPRINT)
        footprint = None if corners is None else np.array(parse_footprint(corners))
    except (KeyError, RecursionError, TypeError, ValueError):
        raise InputError("these are not the filter's settings") from None
    if not shared.keys() <= _shared_names(own):
        raise InputError("these are the settings of a filter with other sources")
    return validate_any(flat_values(own) | shared), footprint
