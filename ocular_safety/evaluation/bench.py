"""Times the whole step while a constraint is active, beside CBFpy on the same scenes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.cbfpy_peer import Peer
from ocular_safety.evaluation.distances import tell_floor
from ocular_safety.evaluation.scenes import Room
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.sensors import Scan
from ocular_safety.robots.planar.poses import advance

POINTS, SCANS, CROWD = "step", "scan_step", "crowd_step"
_WALKERS = 20
_PERIOD = 0.05  # s
_STEPS = 200
CONSTRAINED = "correct", "brake", "stop"
_FLOORS = 3


@dataclass(frozen=True)
class _Input:
    time: float
    command: Floats
    velocity: Floats
    scan: Scan
    points: Floats


def _drive(safety: SafetyFilter, case: str, beams: int, seed: int) -> list[_Input]:
    """The inputs of one closed-loop drive at full speed, on some arc, until the filter halts it."""
    random = np.random.default_rng(seed)
    room = Room(random, beams, _WALKERS if case == CROWD else 0)
    pose = 0.0, 0.0, random.uniform(-3.0, 3.0)
    velocity: Floats = np.zeros(3)
    command = np.array([safety.parameters.robot.max_velocity[0], 0.0, random.uniform(-0.2, 0.2)])
    _reset(safety, case, seed)
    inputs = []
    for step in range(_STEPS):
        now = step * _PERIOD
        inputs.append(
            _Input(now, command, velocity, *room.scan(now, pose, safety.senses.frames.base))
        )
        _, action, velocity = _timed_step(safety, case, step, inputs[-1])
        if action == "stop" and case != CROWD:
            break
        pose = advance(pose, (velocity[0], velocity[1], velocity[2]), _PERIOD)
    return inputs


def _reset(safety: SafetyFilter, case: str, seed: int) -> None:
    safety.reset()
    if case != POINTS:
        tell_floor(safety, seed % _FLOORS, 0.0, cell_size=0.1)


def _timed_step(
    safety: SafetyFilter, case: str, step: int, given: _Input
) -> tuple[int, str, Floats]:
    start = time.perf_counter_ns()
    if case == POINTS:
        decision = safety.step(given.time, given.command, given.velocity, given.points)
    else:
        if step % 2 == 0:
            safety.senses.on_scan(given.time, "scan", given.scan)
        decision = safety.step(given.time, given.command, given.velocity)
    return time.perf_counter_ns() - start, decision.action, decision.output


def _time_peer(peer: Peer, inputs: list[_Input]) -> Iterator[int]:
    for given in inputs:
        state = np.array([0.0, 0.0, *given.velocity[:2]])
        wanted = given.command[:2] - given.velocity[:2]
        wanted[1] += given.velocity[0] * given.command[2]
        start = time.perf_counter_ns()
        peer(state, wanted, given.points)
        yield time.perf_counter_ns() - start


def bench_step(
    parameters: Parameters,
    case: str,
    beams: int,
    peers: dict[str, Peer],
    drives: int,
    progress: Progress,
) -> dict[str, Any]:
    """The filter and each peer take turns drive by drive, so that noise hits them alike.

    POINTS gives new points with every command, and uses no bundle. SCANS gives a new scan with
    every second one, and looks the floor up in the bundle's table. CROWD does the same among
    walkers, and drives on whenever they let it.
    """
    # The table is handed over once for each drive, and must outlast it.
    changes = {"context_timeout": 60.0, "calibration_timeout": 60.0}
    safety = SafetyFilter(
        parameters.model_copy(update=changes if case != POINTS else {"bundle": ""})
    )
    ours: list[int] = []
    theirs: dict[str, list[int]] = defaultdict(list)
    for seed in progress(range(drives), f"{case}, {beams} points", drives):
        inputs = _drive(safety, case, beams, seed)
        _reset(safety, case, seed)
        results = [_timed_step(safety, case, step, given) for step, given in enumerate(inputs)]
        active = [step for step, result in enumerate(results) if result[1] in CONSTRAINED]
        ours += [results[step][0] for step in active]
        for name, peer in peers.items():
            times = list(_time_peer(peer, inputs))
            theirs[name] += [times[step] for step in active]
    return compared(case, beams, ours, theirs)


def compared(case: str, size: int, ours: list[int], theirs: dict[str, list[int]]) -> dict[str, Any]:
    """A row, from the nanoseconds that each step took."""
    p50, p99 = np.percentile(ours, [50, 99]) / 1e3
    row = {"case": case, "size": size, "steps": len(ours), "p50_us": p50, "p99_us": p99}
    if not theirs:
        return row | {"peer": None, "peer_p50_us": None, "peer_p99_us": None}
    # The best of any configuration, at each percentile.
    timings = {name: np.percentile(times, [50, 99]) / 1e3 for name, times in theirs.items()}
    best_p50, best_p99 = np.min(list(timings.values()), axis=0)
    fastest = min(timings, key=lambda name: timings[name][0])
    return row | {"peer": fastest, "peer_p50_us": best_p50, "peer_p99_us": best_p99}
