"""Times a wheeled robot's whole step, beside CBFpy on the same scenes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.cbfpy_peer import Peer, disc_arguments
from ocular_safety.evaluation.distances import floor_knowledge, tell
from ocular_safety.evaluation.scenes import Room
from ocular_safety.evaluation.stopwatch import Stopwatch
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.records.decisions import Decision
from ocular_safety.records.sensors import Scan
from ocular_safety.robots.planar.poses import advance

SCANS, CROWD, POINTS = "step", "crowd_step", "points_step"
_WALKERS = 20
_PERIOD = 0.05  # s
_STEPS = 200
_FLOORS = 3


def _scan_and_step(
    safety: SafetyFilter, now: float, command: Floats, velocity: Floats, scan: Scan
) -> Decision:
    safety.senses.on_scan(now, "scan", scan)
    return safety.step(now, command, velocity)


def _drive(
    safety: SafetyFilter, case: str, beams: int, seed: int
) -> tuple[list[Callable[[], Decision]], list[tuple[Floats, ...]]]:
    """One closed-loop drive at full speed, on some arc, until the filter halts it.

    Returns the calls that repeat it, and a peer's arguments for each.
    """
    random = np.random.default_rng(seed)
    room = Room(random, beams, _WALKERS if case == CROWD else 0)
    pose = 0.0, 0.0, random.uniform(-3.0, 3.0)
    velocity: Floats = np.zeros(3)
    command = np.array([safety.parameters.robot.max_velocity[0], 0.0, random.uniform(-0.2, 0.2)])
    steps: list[Callable[[], Decision]] = []
    for_peers = []
    for number in range(_STEPS):
        now = number * _PERIOD
        scan, points = room.scan(now, pose, safety.senses.frames.base)
        if case != POINTS and number % 2 == 0:
            steps.append(partial(_scan_and_step, safety, now, command, velocity, scan))
        else:
            given = points if case == POINTS else None
            steps.append(partial(safety.step, now, command, velocity, given))
        for_peers.append(disc_arguments(command, velocity, points))
        decision = steps[-1]()
        if decision.action == "stop" and case != CROWD:
            break
        velocity = decision.output
        pose = advance(pose, (velocity[0], velocity[1], velocity[2]), _PERIOD)
    return steps, for_peers


def bench_step(
    parameters: Parameters,
    case: str,
    beams: int,
    peers: dict[str, Peer],
    drives: int,
    progress: Progress,
) -> dict[str, Any]:
    """SCANS gives a new scan with every second command, and looks the floor up in the bundle's
    table. CROWD does the same among walkers, and drives on whenever they let it. POINTS gives new
    points with every command, and uses no bundle.
    """
    # The table is handed over once for each drive, and must outlast it.
    changes = {"context_timeout": 60.0, "calibration_timeout": 60.0}
    safety = SafetyFilter(
        parameters.model_copy(update=changes if case != POINTS else {"bundle": ""})
    )
    floors = [floor_knowledge(parameters, floor, 0.0, cell_size=0.1) for floor in range(_FLOORS)]

    def restart(seed: int) -> None:
        safety.reset()
        if case != POINTS:
            tell(safety, *floors[seed % _FLOORS])

    stopwatch = Stopwatch(safety, peers)
    for seed in progress(range(drives), f"{case}, {beams} points", drives):
        restart(seed)
        drive = _drive(safety, case, beams, seed)
        restart(seed)
        stopwatch.time_drive(*drive)
    return stopwatch.row(case, beams)
