"""Refuses, before any process starts, what a node would refuse later."""

from ocular_safety.conformal.risk_measures import risk_measure
from ocular_safety.parameters.schema import FILTER_NODE, StackParameters
from ocular_safety.stack.nodes import build, node_names, process_names
from ocular_safety.stack.ports import ports_of


def checked_node_names(parameters: StackParameters) -> list[str]:
    ports_of(parameters)
    risk_measure(parameters.risk_measure)
    for name in node_names(parameters):
        # The fast node reads no file, and building it would compile its kernels.
        if name != FILTER_NODE:
            build(name, parameters)
    return process_names(parameters)
