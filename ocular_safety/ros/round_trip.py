"""Times commands over DDS, in a closed loop with the simulator and the whole stack."""

import contextlib
import math
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.files import load_parameters
from ocular_safety.progress import Progress
from ocular_safety.resources import resource
from ocular_safety.ros.commands import RELAY, SIMULATOR
from ocular_safety.ros.relay import RELAY_IN, RELAY_OUT
from ocular_safety.ros.simulation import Simulation, simulation
from ocular_safety.simulation.sensors import BEAMS
from ocular_safety.simulation.shuttle import Shuttle
from ocular_safety.stack.nodes import process_names

_MEMORY_SAMPLES = 30
_LONGEST_INTERVAL = 60.0  # s between them


def round_trip(seconds: float, progress: Progress, is_busy: bool = False) -> dict[str, Any]:
    """A row like those of `bench_step`. If busy, the context node takes 0.5 s an image."""
    case = "round_trip_busy" if is_busy else "round_trip"
    with _driving(is_busy) as (live, shuttle):
        for _ in progress(range(math.ceil(seconds)), case, math.ceil(seconds)):
            live.wait_until(time.monotonic() + 1.0)
    return _row(shuttle) | {"case": case}


def soak(minutes: float, progress: Progress) -> dict[str, Any]:
    count = max(_MEMORY_SAMPLES, math.ceil(minutes * 60.0 / _LONGEST_INTERVAL))
    times = np.linspace(0.0, minutes * 60.0, count + 1).tolist()
    with _driving() as (live, shuttle):
        start, running = time.monotonic(), live.processes.running
        memory: dict[str, list[float]] = {name: [] for name in running}
        for due in progress(times, "Soaking", len(times)):
            live.wait_until(start + due)
            for name, process in running.items():
                memory[name].append(_resident_megabytes(process.pid))
    return {
        "minutes": minutes,
        "laps": shuttle.laps,
        "collisions": shuttle.collisions,
        "latency": _row(shuttle),
        "seconds": times,
        "memory_mb": memory,
    }


@contextlib.contextmanager
def _driving(is_busy: bool = False) -> Iterator[tuple[Simulation, Shuttle]]:
    file, world = resource("config/sim.yaml"), resource("sim/worlds/ice.yaml")
    with tempfile.TemporaryDirectory() as recordings:
        overrides = {"recording_folder": recordings, "watchdog": True}
        parameters = load_parameters(file, overrides=overrides)
        shuttle = Shuttle(parameters, RELAY_IN, RELAY_OUT)
        timings = shuttle.filter.microseconds, shuttle.peer.microseconds
        with simulation(shuttle, file, "bench", overrides) as live:
            for name in (*process_names(parameters), RELAY):
                live.processes.start(name, is_busy=is_busy and name == "safety_context")
            live.processes.start(SIMULATOR, world=str(world), seed=0, has_fine_clock=True)
            live.wait_for(lambda: shuttle.mode == "calibrated" and all(timings))
            for timing in timings:
                del timing[:]
            shuttle.is_driving = True
            yield live, shuttle


def _row(shuttle: Shuttle) -> dict[str, Any]:
    row: dict[str, Any] = {"case": "round_trip", "size": BEAMS, "peer": "bare relay"}
    for prefix, stopwatch in (("", shuttle.filter), ("peer_", shuttle.peer)):
        if not stopwatch.microseconds:
            raise InputError("no command was answered in that time")
        figures = np.percentile(stopwatch.microseconds, [50, 99, 100]).tolist()
        names = (f"{prefix}{name}_us" for name in ("p50", "p99", "max"))
        row |= dict(zip(names, figures, strict=True))
    return row | {"steps": len(shuttle.filter.microseconds)}


def _resident_megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text(encoding="ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6
