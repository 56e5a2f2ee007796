"""Times the filter and its peers on the same drives, in the steps where a constraint is active."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.cbfpy_peer import Peer
from ocular_safety.filter.safety_filter import AnyFilter
from ocular_safety.records.decisions import Decision

_CONSTRAINED = "correct", "brake", "stop"


class Stopwatch:
    """The filter and each peer take turns drive by drive, so that noise hits them alike."""

    def __init__(self, safety: AnyFilter, peers: dict[str, Peer]) -> None:
        self._safety, self._peers = safety, peers
        self._with_osqp: list[int] = []  # ns
        self._without: list[int] = []
        self._theirs: dict[str, list[int]] = {name: [] for name in peers}

    def time_drive(
        self, steps: Sequence[Callable[[], Decision]], for_peers: Sequence[tuple[Floats, ...]]
    ) -> None:
        """`for_peers` holds a peer's arguments for each of the filter's `steps`."""
        solver, active = self._safety.solver, []
        for number, step in enumerate(steps):
            solves, start = solver.iterated, time.perf_counter_ns()
            decision = step()
            elapsed = time.perf_counter_ns() - start
            if decision.action in _CONSTRAINED:
                active.append(number)
                (self._with_osqp if solver.iterated > solves else self._without).append(elapsed)
        for name, peer in self._peers.items():
            times = []
            for arguments in for_peers:
                start = time.perf_counter_ns()
                peer(*arguments)
                times.append(time.perf_counter_ns() - start)
            self._theirs[name] += [times[number] for number in active]

    def row(self, case: str, size: int) -> dict[str, Any]:
        """The peer's figures are the best of any configuration, at each percentile."""
        ours = self._with_osqp + self._without
        peers = {name: percentiles(times, "peer_") for name, times in self._theirs.items()}
        return {
            "case": case,
            "size": size,
            "steps": len(ours),
            **percentiles(ours),
            "peer": min(peers, key=lambda name: peers[name]["peer_p50_us"], default=None),
            **{
                key: min((figures[key] for figures in peers.values()), default=None)
                for key in ("peer_p50_us", "peer_p99_us")
            },
            "osqp_share": len(self._with_osqp) / len(ours),
            **percentiles(self._with_osqp, "osqp_"),
            **percentiles(self._without, "closed_form_"),
        }


def percentiles(nanoseconds: Sequence[float], prefix: str = "") -> dict[str, Any]:
    return {
        f"{prefix}p{share}_us": np.percentile(nanoseconds, share) / 1e3 if nanoseconds else None
        for share in (50, 99)
    }
