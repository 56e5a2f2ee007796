"""The one list of nodes, for `up`, the launch files and lockstep alike."""

import pkgutil

from ocular_safety.parameters.kinds import kind_of
from ocular_safety.parameters.schema import FILTER_NODE, Parameters, StackParameters
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import ports_of

# By name, so that the fast node never imports what only the others use.
NODES = {
    FILTER_NODE: "ocular_safety.stack.filter_node:FilterNode",
    "safety_context": "ocular_safety.stack.context_node:ContextNode",
    "safety_dynamics": "ocular_safety.stack.dynamics_node:DynamicsNode",
    "safety_calibration": "ocular_safety.stack.calibration_node:CalibrationNode",
}
PREDICTOR, REDUCER = "safety_predictor", "safety_clouds"
OPTIONAL_NODES = {
    PREDICTOR: "ocular_safety.stack.predictor_node:PredictorNode",
    REDUCER: "ocular_safety.stack.planar_reducer:PlanarReducerNode",
}
WATCHDOG, RECORDER = "safety_watchdog", "safety_recorder"


def node_names(parameters: StackParameters) -> list[str]:
    """Without a bundle the slow nodes have nothing to say."""
    names = list(NODES) if parameters.bundle else [FILTER_NODE]
    has_model = isinstance(parameters, Parameters) and parameters.people.model
    wanted = {PREDICTOR: has_model, REDUCER: ports_of(parameters).reduced}
    return names + [name for name in wanted if wanted[name]]


def process_names(parameters: StackParameters) -> list[str]:
    """With those that only a live robot needs."""
    wanted = {WATCHDOG: parameters.watchdog, RECORDER: parameters.recording_folder}
    return node_names(parameters) + [name for name in wanted if wanted[name]]


def build(name: str, parameters: StackParameters) -> Component:
    nodes = {**NODES, **OPTIONAL_NODES, **kind_of(parameters).nodes}
    component: Component = pkgutil.resolve_name(nodes[name])(parameters)
    return component


def build_all(parameters: StackParameters) -> list[Component]:
    return [build(name, parameters) for name in node_names(parameters)]
