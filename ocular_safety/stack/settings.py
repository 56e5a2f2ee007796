"""The filter's parameters and footprint as they are now, for the node that reduces its clouds."""

import json

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.footprint import parse_footprint
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.parameters.validation import validate_any


def write_settings(parameters: StackParameters, footprint: Floats) -> str:
    return json.dumps({"parameters": flat_values(parameters), "footprint": footprint.tolist()})


def read_settings(text: str) -> tuple[StackParameters, Floats]:
    try:
        found = json.loads(text)
        values, corners = dict(found["parameters"]), parse_footprint(found["footprint"])
    except (KeyError, TypeError, ValueError):
        raise InputError("these are not the filter's settings") from None
    return validate_any(values), np.array(corners)
