"""What a process takes of the machine, and a way to give it less."""

import contextlib
import os
import re
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

_PERIOD = 0.01  # s, of stopping and continuing


def memory_megabytes(pid: int, field: str = "VmRSS") -> float:
    """Resident now, or with "VmHWM" at its peak."""
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # Linux's CPU clock of a process


@contextlib.contextmanager
def measured(pid: int) -> Iterator[dict[str, float]]:
    """On leaving, it holds the share of a core that the process took, and its peak memory."""
    usage, start, used = dict[str, float](), time.monotonic(), cpu_seconds(pid)
    yield usage
    usage["cpu_share"] = (cpu_seconds(pid) - used) / (time.monotonic() - start)
    usage["memory_mb"] = memory_megabytes(pid, "VmHWM")


@contextlib.contextmanager
def throttled(pid: int, share: float) -> Iterator[dict[str, float]]:
    """Pins a process to one core for good, and keeps it stopped for all but `share` of the time.

    A cgroup's quota would need root, and is milder: it lets a sleeping process answer at once.
    On leaving, it holds the share for which the process really was let run.
    """
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), {max(os.sched_getaffinity(0))})
    is_over, start, let_run = threading.Event(), time.monotonic(), 0.0

    def alternate() -> None:
        nonlocal let_run
        while not is_over.is_set():
            continued = time.monotonic()
            time.sleep(share * _PERIOD)
            os.kill(pid, signal.SIGSTOP)
            let_run += time.monotonic() - continued
            # A late stop is paid back, as a quota's overrun is.
            time.sleep(max(start + let_run / share - time.monotonic(), 0.0))
            os.kill(pid, signal.SIGCONT)

    worker, usage = threading.Thread(target=alternate), dict[str, float]()
    worker.start()
    try:
        yield usage
    finally:
        is_over.set()
        worker.join()
    usage["allowed_share"] = let_run / (time.monotonic() - start)
