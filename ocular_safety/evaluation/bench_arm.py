"""Times an arm's whole step while a constraint is active, beside CBFpy on the same scenes."""

import time
from collections import defaultdict
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.arm_stopping import tell_payload
from ocular_safety.evaluation.bench import CONSTRAINED, compared
from ocular_safety.evaluation.cbfpy_peer import Peer
from ocular_safety.filter.safety_filter import AnyFilter, SafetyFilter
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.arm.controllers import resolved
from ocular_safety.simulation.arm.scenes import clear_pose, simulated_arm

OBSTACLES = 8, 20, 50
_PERIOD, _STEPS = 0.01, 120  # s
_SPEED = 1.0  # m/s of the tool, at most

_Input = tuple[float, Floats, Floats, Floats]  # time, command, positions and velocities, balls


def bench_parameters() -> ArmParameters:
    """With as many spheres as CBFpy's own example of the Panda has."""
    return simulated_arm("panda", {"robot.spheres": 21})


def _timed_step(safety: AnyFilter, step: int, given: _Input) -> tuple[int, str, Floats]:
    now, command, measured, balls = given
    start = time.perf_counter_ns()
    decision = safety.step(now, command, measured, None if step % 2 else balls)
    return time.perf_counter_ns() - start, decision.action, decision.output


def _drive(safety: AnyFilter, obstacles: int, seed: int) -> list[_Input]:
    """The inputs of one closed-loop reach at the nearest of some drifting balls."""
    random, body = np.random.default_rng(seed), safety.senses.robot.body
    position, top = clear_pose(body, random), np.array(safety.parameters.robot.max_velocity)
    count = len(body.spheres)
    centres, radii = body.pose(position)["centres"][:count], body.chains[0]["radii"][:count]
    balls = random.uniform((-0.8, -0.8, 0.1, 0.03), (0.8, 0.8, 1.1, 0.08), (8 * obstacles, 4))
    gaps = np.linalg.norm(balls[:, None, :3] - centres, axis=2) - radii - balls[:, 3:]
    balls = balls[gaps.min(axis=1) > 0.1][:obstacles]
    drift = np.pad(random.normal(0.0, 0.01, (obstacles, 3)), ((0, 0), (0, 1)))
    aim = balls[np.linalg.norm(balls[:, :3] - centres[-1], axis=1).argmin(), :3]
    velocity, inputs = np.zeros_like(position), list[_Input]()
    safety.reset()
    for step in range(_STEPS):
        tool, jacobian = body.tool_at(position)
        command = resolved(jacobian, _SPEED * (aim - tool) / np.linalg.norm(aim - tool))
        command /= max(np.abs(command / top).max(), 1.0)
        now = step * _PERIOD
        inputs.append((now, command, np.array([position, velocity]), balls + now * drift))
        _, action, velocity = _timed_step(safety, step, inputs[-1])
        if action == "stop":
            break
        position = position + _PERIOD * velocity
    return inputs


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
    ours, solving = list[int](), list[int]()
    theirs: dict[str, list[int]] = defaultdict(list)
    for seed in progress(range(drives), f"arm, {size} rows", drives):
        tell_payload(safety, seed % 3)
        inputs = _drive(safety, obstacles, seed)
        safety.reset()
        active = []
        for step, given in enumerate(inputs):
            solves = safety.solver.iterated
            nanoseconds, action, _ = _timed_step(safety, step, given)
            if action in CONSTRAINED:
                active.append(step)
                ours.append(nanoseconds)
                solving += [nanoseconds] * (safety.solver.iterated > solves)
        for name, peer in peers.items():
            times = []
            for _, command, measured, balls in inputs:
                start = time.perf_counter_ns()
                peer(measured[0], command, balls)
                times.append(time.perf_counter_ns() - start)
            theirs[name] += [times[step] for step in active]
    apart = {
        "osqp_share": len(solving) / len(ours),
        "osqp_p50_us": np.median(solving) / 1e3 if solving else None,
    }
    return compared("arm", size, ours, theirs) | apart
