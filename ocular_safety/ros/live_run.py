"""One simulated run, with every node as a process of its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ocular_safety.parameters.files import load_parameters
from ocular_safety.ros.commands import CONTROLLER, SIMULATOR
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.stack.nodes import node_names


def run_live(
    file: Path,
    referee: Referee,
    simulator: Mapping[str, Any],
    controller: Mapping[str, Any],
    is_filtered: bool,
) -> Run:
    """`simulator` and `controller` are the options of those two processes."""
    parameters, namespace = load_parameters(file), "filtered" if is_filtered else "unfiltered"
    run = referee.run

    def is_ready() -> bool:
        if not (is_filtered and run.truth):
            return bool(run.truth)
        ready = "calibrated" if parameters.bundle else "fallback"
        return bool(run.statuses) and run.statuses[-1].decision.mode == ready

    with simulation(referee, file, namespace) as live:
        for name in node_names(parameters) if is_filtered else []:
            live.processes.start(name)
        live.processes.start(SIMULATOR, **simulator)
        live.wait_for(is_ready)
        live.processes.start(CONTROLLER, **controller, is_filtered=is_filtered)
        live.wait_for(lambda: referee.is_over)
    return run
