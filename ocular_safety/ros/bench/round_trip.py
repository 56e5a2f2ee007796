"""Times commands over DDS, in a closed loop with the simulator and the whole stack."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ocular_safety.evaluation.bench_rows import Row
from ocular_safety.progress import Progress
from ocular_safety.resources import resource
from ocular_safety.ros.bench.throttle import throttled
from ocular_safety.ros.bench.turns import Turns
from ocular_safety.ros.bench.usage import memory_megabytes
from ocular_safety.ros.commands import SIMULATOR
from ocular_safety.simulation.sensors import BEAMS

_QUARTER = 0.25  # of a core
_MEMORY_SAMPLES = 30
_LONGEST_INTERVAL = 60.0  # s between them


def round_trips(seconds: float, progress: Progress) -> list[Row]:
    """Free; on a quarter of a core; and while the context node takes 0.5 s for each image."""
    with _driving() as turns:
        free = turns.row("round_trip", BEAMS, seconds, progress)
        with throttled(turns.pid, _QUARTER) as allowed:
            held = turns.row("round_trip_throttled", BEAMS, seconds / 2, progress)
        held |= allowed | {"collisions": turns.shuttle.collisions}
    with _driving(is_busy=True) as turns:
        return [free, held, turns.row("round_trip_busy", BEAMS, seconds / 2, progress)]


def soak(minutes: float, progress: Progress) -> dict[str, Any]:
    count = max(_MEMORY_SAMPLES, math.ceil(minutes * 60.0 / _LONGEST_INTERVAL))
    times = np.linspace(0.0, minutes * 60.0, count + 1).tolist()
    with _driving() as turns, turns.timing("round_trip", BEAMS) as latency:
        start, running = time.monotonic(), turns.live.processes.running
        memory: dict[str, list[float]] = {name: [] for name in running}
        for due in progress(times, "Soaking", len(times)):
            turns.live.wait_until(start + due)
            for name, process in running.items():
                memory[name].append(memory_megabytes(process.pid))
    return {
        "minutes": minutes,
        "laps": turns.shuttle.laps,
        "collisions": turns.shuttle.collisions,
        "latency": latency,
        "seconds": times,
        "memory_mb": memory,
    }


@contextlib.contextmanager
def _driving(is_busy: bool = False) -> Iterator[Turns]:
    world = {"world": str(resource("sim/worlds/ice.yaml")), "seed": 0, "has_fine_clock": True}
    with Turns(resource("config/sim.yaml")) as turns:
        turns.start({"safety_context": {"is_busy": is_busy}, SIMULATOR: world}, "calibrated")
        yield turns
