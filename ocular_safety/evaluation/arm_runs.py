"""Single runs of a simulated arm that is rammed at things, with its whole stack in lockstep."""

from typing import Any

import numpy as np

from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.sensors import Command
from ocular_safety.robots.arm.layout import CAUSES, UNSEEN
from ocular_safety.simulation.arm import rammer, scenes
from ocular_safety.simulation.arm.controllers import Controller
from ocular_safety.simulation.arm.simulator import ArmSimulator
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all

SETTLING = 0.3  # s before the first command


def start(
    parameters: ArmParameters, simulator: ArmSimulator, controller: Controller, is_filtered: bool
) -> tuple[Lockstep, Any]:
    nodes: list[Component] = build_all(parameters) if is_filtered else []
    fast = next((node for node in nodes if isinstance(node, FilterNode)), None)
    if fast:
        fast.shows_envelope = False
    controller.starts_at = SETTLING
    return Lockstep([simulator, *nodes, controller]), fast


def ram(parameters: ArmParameters, seed: int, is_filtered: bool) -> dict[str, Any]:
    scene, ports = scenes.pillars(parameters, seed), ArmPorts(parameters)
    simulator = ArmSimulator(parameters, scene, seed)
    controller = rammer.Rammer(parameters, is_filtered, simulator.physics, scene.boxes, seed)
    loop, fast = start(parameters, simulator, controller, is_filtered)
    answers: list[tuple[float, ...]] = []

    def on_output(now: float, command: Command) -> None:
        last = fast and fast.filter.last
        wanted = last.command if last else command.velocity
        if wanted.any():
            share = float(command.velocity @ wanted / (wanted @ wanted))
            is_same = np.array_equal(command.velocity, wanted)
            is_calibrated = bool(last) and last.mode == "calibrated"
            is_unseen = bool(last) and last.cause.endswith(CAUSES[UNSEEN])
            answers.append((now - SETTLING, share, is_same, is_calibrated, is_unseen))

    loop.listen(ports.command_out, on_output)
    loop.run_until(SETTLING + rammer.DURATION)
    is_free = not controller.retreat_meets_something()
    simulator.close(loop.now)
    times, shares, unchanged, calibrated, unseen = np.array(answers).T
    is_retreat = (times > rammer.REST + 1e-6) & (times < rammer.RETREAT - 1e-6)
    is_unchanged = bool(unchanged[is_retreat].all())
    is_hindered = is_free and not is_unchanged
    return {
        "contacts": simulator.collisions,
        "met_joint_limit": simulator.has_met_limit,
        "impact_speed": simulator.impact_speed,
        "payload": scene.payload,
        "clearance_at_rest": controller.clearance,
        "rested_near_obstacle": controller.clearance < rammer.NEAR[0],
        "retreat_share": float(shares[is_retreat].mean()),
        "retreat_unchanged": is_unchanged,
        "retreat_free": is_free,
        "free_retreat_changed": is_hindered,
        "free_retreat_crept": is_hindered and bool(unseen[is_retreat].any()),
        "free_retreat_swung": is_hindered and not unseen[is_retreat].any() and controller.swings,
        "unseen_share": float(unseen.mean()),
        "command_share": float(shares.mean()),
        "calibrated_share": float(calibrated.mean()),
    }
