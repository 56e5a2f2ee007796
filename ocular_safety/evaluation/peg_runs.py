"""Single insertions of a simulated peg, in lockstep."""

import dataclasses
import functools
import math
from typing import Any

from ocular_safety.evaluation.arm_runs import SETTLING, start
from ocular_safety.logs.arm_contacts import find_contacts
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.progress import Progress
from ocular_safety.sensing.arm.senses import ArmSenses
from ocular_safety.simulation.arm import scenes
from ocular_safety.simulation.arm.controllers import Inserter
from ocular_safety.simulation.arm.simulator import ArmSimulator
from ocular_safety.stack.arm.ports import ArmPorts

_FIRST_SEED = 1_000_000
_FORCE_ERROR = 2.47  # N, from `calibrate-contact --simulate 299`
_LONGEST_INSERTION = 20.0  # s
PEG_SPEED = 0.1  # m/s that the controller asks for behind the filter
_PEG = {
    "robot.tool_offset": [0.0, 0.0, 0.06],
    "robot.payload_radius": 0.01,
    "contact.region": [0.4, -0.12, 0.0, 0.8, 0.12, 0.3],
    "contact.wrench_topic": "wrench",
}


@functools.cache
def peg_parameters(force_error: float = _FORCE_ERROR) -> ArmParameters:
    return scenes.simulated_arm("panda", _PEG | {"contact.force_error": force_error})


def insert(
    parameters: ArmParameters, scene: scenes.Scene, seed: int, speed: float, is_filtered: bool
) -> dict[str, Any]:
    hole, ports, traffic = scene.hole, ArmPorts(parameters), list[tuple[float, str, Any]]()
    assert hole is not None
    simulator = ArmSimulator(parameters, scene, seed)
    controller = Inserter(parameters, is_filtered, speed)
    loop, fast = start(parameters, simulator, controller, is_filtered)

    def keep(topic: str, now: float, record: Any) -> None:
        traffic.append((now, topic, record))

    for port in ports.joint_states, ports.wrench:
        loop.listen(port, functools.partial(keep, port.topic))
    while loop.now < SETTLING + min(controller.seated_at + 0.1, _LONGEST_INSERTION):
        loop.run_until(loop.now + 0.05)
    simulator.close(loop.now)
    is_seated = hole.is_filled and controller.seated_at < math.inf
    result = {
        "time": controller.seated_at if is_seated else None,
        "contacts": simulator.collisions,
        "greatest_force": float(simulator.greatest_force),
        "stiffness": hole.stiffness,
    }
    if fast:
        senses: ArmSenses = fast.filter.senses
        result["stiffness_bound"] = senses.contact.stiffness
        result["force_score"] = score = max(find_contacts(parameters, traffic), default=0.0)
        result["force_score_covered"] = score <= parameters.contact.force_error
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
            forces.append(
                insert(parameters, worst, phase, speed, is_filtered=False)["greatest_force"]
            )
        slow, fast = (speed, fast) if max(forces) <= parameters.contact.max_force else (slow, speed)
    return slow


def simulated_scores(count: int, progress: Progress) -> list[float]:
    """Behind a filter that has no calibration of the force yet."""
    parameters, seeds = peg_parameters(0.0), range(_FIRST_SEED, _FIRST_SEED + count)
    return [
        insert(parameters, scenes.hole(parameters, seed), seed, PEG_SPEED, True)["force_score"]
        for seed in progress(seeds, "Inserting", count)
    ]
