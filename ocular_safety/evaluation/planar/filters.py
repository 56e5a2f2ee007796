"""The filter, its rivals and its ablations, by name."""

import functools

from ocular_safety.evaluation.campaign.runner import OURS, UNFILTERED
from ocular_safety.evaluation.planar.oracle import Oracle
from ocular_safety.evaluation.rivals.cbf import Cbf
from ocular_safety.evaluation.rivals.monitor import Monitor
from ocular_safety.evaluation.rivals.node import Rival, RivalNode
from ocular_safety.parameters.schema import Parameters
from ocular_safety.resources import resource
from ocular_safety.simulation.physics import Physics
from ocular_safety.simulation.world import Data, load_data
from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.nodes import build_all

FREE = "no_obstacles"  # no filter, and nothing to hit: what time lost is counted against
STOCK_MONITOR, TUNED_MONITOR, TUNED_CBF = RIVALS = "monitor_stock", "monitor_tuned", "cbf_tuned"
BRAKING_ALONE, NO_CONTEXT, NO_UPDATES, LIMIT = ABLATIONS = (
    "braking_alone",
    "without_context",
    "without_updates",
    "true_friction",
)
FILTERS = OURS, UNFILTERED, FREE, *RIVALS, *ABLATIONS
TUNING_FILE = resource("sim/rivals.yaml")


class Tuning(Data):
    monitor: Monitor
    cbf: Cbf


@functools.cache
def rivals() -> dict[str, Rival]:
    tuned = load_data(Tuning, TUNING_FILE)
    return {STOCK_MONITOR: Monitor(), TUNED_MONITOR: tuned.monitor, TUNED_CBF: tuned.cbf}


def ablated(parameters: Parameters, choice: str | Rival) -> Parameters:
    """Without what that filter does not use."""
    if choice == OURS:
        return parameters
    left_out: dict[str, object] = {
        "adaptation": parameters.adaptation.model_copy(update={"enabled": False, "floor": ""})
    }
    if choice != NO_UPDATES:
        left_out["camera"] = parameters.camera.model_copy(update={"topic": ""})
    if choice not in (NO_UPDATES, NO_CONTEXT):
        left_out["bundle"] = ""
    return parameters.model_copy(update=left_out)


def build_filter(parameters: Parameters, choice: str | Rival, physics: Physics) -> list[Component]:
    """`parameters` have been `ablated`. The first component answers the commands."""
    if not isinstance(choice, str):
        return [RivalNode(parameters, choice)]
    if choice not in (OURS, *ABLATIONS):
        return [RivalNode(parameters, rivals()[choice] if choice in RIVALS else None)]
    nodes = build_all(parameters)
    assert isinstance(nodes[0], FilterNode)
    nodes[0].shows_envelope = False
    return [*nodes, Oracle(nodes[0].filter, physics)] if choice == LIMIT else nodes
