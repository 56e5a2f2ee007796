"""Refuses, before any process starts, what a node would refuse later."""

from ocular_safety.parameters.files import FILTER_NODE
from ocular_safety.parameters.schema import Parameters
from ocular_safety.stack.nodes import build, node_names


def checked_node_names(parameters: Parameters) -> list[str]:
    names = node_names(parameters)
    for name in names:
        # The fast node reads no file, and building it would compile its kernels.
        if name != FILTER_NODE:
            build(name, parameters)
    return names
