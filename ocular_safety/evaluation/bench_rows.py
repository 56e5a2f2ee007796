"""The keys that every row of `bench` has."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from ocular_safety.evaluation.stopwatch import percentiles

Row = dict[str, Any]


def timed_row(case: str, size: int, nanoseconds: Sequence[float]) -> Row:
    """With no peer."""
    row = {"case": case, "size": size, "steps": len(nanoseconds)} | percentiles(nanoseconds)
    return row | dict.fromkeys(("peer", "peer_p50_us", "peer_p99_us"))


def nanoseconds_of(call: Callable[..., object], *arguments: Any, **options: Any) -> int:
    start = time.perf_counter_ns()
    call(*arguments, **options)
    return time.perf_counter_ns() - start
