"""Single runs of a simulated arm with its whole stack, in lockstep."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.sensors import Command
from ocular_safety.robots.arm.layout import CAUSES, UNSEEN
from ocular_safety.sensing.arm.senses import ArmSenses
from ocular_safety.simulation.arm import rammer, scenes
from ocular_safety.simulation.arm.controllers import Controller, Inserter
from ocular_safety.simulation.arm.simulator import ArmSimulator
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all

_SETTLING = 0.3  # s before the first command
_LONGEST_INSERTION = 20.0  # s
PEG_SPEED = 0.1  # m/s that the controller asks for behind the filter
_PEG = {
    "robot.tool_offset": [0.0, 0.0, 0.06],
    "robot.payload_radius": 0.01,
    "contact.region": [0.4, -0.12, 0.0, 0.8, 0.12, 0.3],
    "contact.wrench_topic": "wrench",
}


def _start(
    parameters: ArmParameters, simulator: ArmSimulator, controller: Controller, is_filtered: bool
) -> tuple[Lockstep, Any]:
    nodes: list[Component] = build_all(parameters) if is_filtered else []
    fast = next((node for node in nodes if isinstance(node, FilterNode)), None)
    if fast:
        fast.shows_envelope = False
    controller.starts_at = _SETTLING
    return Lockstep([simulator, *nodes, controller]), fast


def ram(parameters: ArmParameters, seed: int, is_filtered: bool) -> dict[str, Any]:
    scene, ports = scenes.pillars(parameters, seed), ArmPorts(parameters)
    simulator = ArmSimulator(parameters, scene, seed)
    controller = rammer.Rammer(parameters, is_filtered, simulator.physics, scene.boxes, seed)
    loop, fast = _start(parameters, simulator, controller, is_filtered)
    answers: list[tuple[float, ...]] = []

    def on_output(now: float, command: Command) -> None:
        last = fast and fast.filter.last
        wanted = last.command if last else command.velocity
        if wanted.any():
            share, is_same = (
                command.velocity @ wanted / (wanted @ wanted),
                command.velocity == wanted,
            )
            is_calibrated = bool(last) and last.mode == "calibrated"
            is_unseen = bool(last) and last.cause.endswith(CAUSES[UNSEEN])
            answers.append((now - _SETTLING, share, is_same.all(), is_calibrated, is_unseen))

    loop.listen(ports.command_out, on_output)
    loop.run_until(_SETTLING + rammer.DURATION)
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


@functools.cache
def peg_parameters() -> ArmParameters:
    return scenes.simulated_arm("panda", _PEG)


def insert(scene: scenes.Scene, seed: int, speed: float, is_filtered: bool) -> dict[str, Any]:
    parameters, hole = peg_parameters(), scene.hole
    assert hole is not None
    simulator = ArmSimulator(parameters, scene, seed)
    controller = Inserter(parameters, is_filtered, speed)
    loop, fast = _start(parameters, simulator, controller, is_filtered)
    while loop.now < _SETTLING + min(controller.seated_at + 0.1, _LONGEST_INSERTION):
        loop.run_until(loop.now + 0.05)
    simulator.close(loop.now)
    result = {
        "time": controller.seated_at
        if hole.is_filled and controller.seated_at < math.inf
        else None,
        "contacts": simulator.collisions,
        "greatest_force": float(simulator.greatest_force),
        "stiffness": hole.stiffness,
    }
    if fast:
        senses: ArmSenses = fast.filter.senses
        result["stiffness_bound"] = senses.contact.stiffness
        if math.isfinite(senses.contact.friction):
            result["friction_error"] = abs(senses.contact.friction - hole.grip)
    return result


@functools.cache
def safe_fixed_speed() -> float:
    """The fastest that keeps to the limit on the stiffest hole, whenever in a tick it lands."""
    parameters, slow, fast = peg_parameters(), 0.002, 0.034
    scene = scenes.hole(parameters, 0)
    assert scene.hole is not None
    for _ in range(6):
        speed, forces = (slow + fast) / 2.0, []
        for phase in range(4):
            # The peg starts just above the bottom, where the force peaks.
            mouth = scene.hole.mouth + scenes.ABOVE + scenes.DEPTH - 0.002 - phase * speed * 0.0025
            hole = scenes.Hole(mouth, max(scenes.STIFFNESS), max(scenes.FRICTION))
            worst = dataclasses.replace(scene, hole=hole)
            forces.append(insert(worst, phase, speed, is_filtered=False)["greatest_force"])
        slow, fast = (speed, fast) if max(forces) <= parameters.contact.max_force else (slow, speed)
    return slow
