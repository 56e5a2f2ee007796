"""Times the fast node's start, with its kernels cached and without."""

import re
import tempfile
import time

from ocular_safety.evaluation.bench_rows import Row, timed_row
from ocular_safety.evaluation.stopwatch import percentiles
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.progress import Progress
from ocular_safety.resources import resource
from ocular_safety.ros.bench.usage import memory_megabytes
from ocular_safety.ros.relay import RELAY_IN, RELAY_OUT
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.shuttle import Shuttle
from ocular_safety.stack.nodes import WATCHDOG


def starts(case: str, count: int, progress: Progress, cache: str = "") -> Row:
    """From the process's birth until it logs that it is active. `answer_` is until its first
    answer arrives, which also waits for DDS and for the watchdog."""
    actives, answers, memories = zip(
        *(_start(cache) for _ in progress(range(count), case, count)), strict=True
    )
    row = timed_row(case, 1, actives) | percentiles(answers, "answer_")
    return row | {"memory_mb": max(memories)}


def first_start(progress: Progress) -> Row:
    with tempfile.TemporaryDirectory() as empty:
        return starts("first_start", 1, progress, empty)


def _start(cache: str) -> tuple[float, float, float]:
    file = resource("config/sim.yaml")
    shuttle = Shuttle(load_parameters(file), RELAY_IN, RELAY_OUT)
    with simulation(shuttle, file, "bench", {"watchdog": True}) as live:
        # The user's format of log lines may have no time.
        live.processes.environment["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "{time} {name}: {message}"
        live.processes.environment |= {"NUMBA_CACHE_DIR": cache} if cache else {}
        born = time.time()
        for name in (FILTER_NODE, WATCHDOG):
            live.processes.start(name)
        live.wait_for(lambda: bool(shuttle.filter.microseconds))
        answered = time.time()
        [active] = re.findall(rf"([\d.]+) \S*{FILTER_NODE}: active", live.log())
        memory = memory_megabytes(live.processes.running[FILTER_NODE].pid, "VmHWM")
    return 1e9 * (float(active) - born), 1e9 * (answered - born), memory
