"""What a process takes of the machine."""

import contextlib
import re
import time
from collections.abc import Iterator
from pathlib import Path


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
