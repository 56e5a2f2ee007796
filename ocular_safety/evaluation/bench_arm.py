"""Times an arm's whole step while a constraint is active, beside CBFpy on the same scenes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.arm_stopping import tell_payload
from ocular_safety.evaluation.cbfpy_peer import Peer
from ocular_safety.evaluation.stopwatch import Stopwatch
from ocular_safety.filter.safety_filter import AnyFilter, SafetyFilter
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.progress import Progress
from ocular_safety.records.decisions import Decision
from ocular_safety.simulation.arm.controllers import resolved
from ocular_safety.simulation.arm.scenes import clear_pose, simulated_arm

OBSTACLES = 8, 20, 50
_PERIOD, _STEPS = 0.01, 120  # s
_SPEED = 1.0  # m/s of the tool, at most


def bench_parameters() -> ArmParameters:
    """With as many spheres as CBFpy's own example of the Panda has."""
    return simulated_arm("panda", {"robot.spheres": 21})


def _drive(
    safety: AnyFilter, obstacles: int, seed: int
) -> tuple[list[Callable[[], Decision]], list[tuple[Floats, ...]]]:
    """One closed-loop reach at the nearest of some drifting balls.

    Returns the calls that repeat it, and a peer's arguments for each.
    """
    random, body = np.random.default_rng(seed), safety.senses.robot.body
    position, top = clear_pose(body, random), np.array(safety.parameters.robot.max_velocity)
    count = len(body.spheres)
    centres, radii = body.pose(position)["centres"][:count], body.chains[0]["radii"][:count]
    balls = random.uniform((-0.8, -0.8, 0.1, 0.03), (0.8, 0.8, 1.1, 0.08), (8 * obstacles, 4))
    gaps = np.linalg.norm(balls[:, None, :3] - centres, axis=2) - radii - balls[:, 3:]
    balls = balls[gaps.min(axis=1) > 0.1][:obstacles]
    drift = np.pad(random.normal(0.0, 0.01, (obstacles, 3)), ((0, 0), (0, 1)))
    aim = balls[np.linalg.norm(balls[:, :3] - centres[-1], axis=1).argmin(), :3]
    velocity: Floats = np.zeros_like(position)
    steps: list[Callable[[], Decision]] = []
    for_peers: list[tuple[Floats, ...]] = []
    safety.reset()
    for number in range(_STEPS):
        tool, jacobian = body.tool_at(position)
        command = resolved(jacobian, _SPEED * (aim - tool) / np.linalg.norm(aim - tool))
        command /= max(np.abs(command / top).max(), 1.0)
        now = number * _PERIOD
        measured, moved = np.array([position, velocity]), balls + now * drift
        steps.append(partial(safety.step, now, command, measured, None if number % 2 else moved))
        for_peers.append((position, command, moved))
        decision = steps[-1]()
        if decision.action == "stop":
            break
        velocity = decision.output
        position = position + _PERIOD * velocity
    return steps, for_peers


def bench_arm(
    parameters: ArmParameters,
    obstacles: int,
    peers: dict[str, Peer],
    drives: int,
    progress: Progress,
) -> dict[str, Any]:
    """Every second command brings new obstacles. The filter also keeps the arm off itself and in
    its workspace, which the peer does not, and which `size` does not count."""
    safety: AnyFilter = SafetyFilter(parameters)
    size = len(safety.senses.robot.body.spheres) * obstacles + 2 * safety.robot.axes
    stopwatch = Stopwatch(safety, peers)
    for seed in progress(range(drives), f"arm, {size} rows", drives):
        tell_payload(safety, seed % 3)
        drive = _drive(safety, obstacles, seed)
        safety.reset()
        stopwatch.time_drive(*drive)
    return stopwatch.row("arm", size)
