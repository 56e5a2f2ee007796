"""Times commands to the filter and to a bare relay, which take turns."""

import contextlib
import math
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.evaluation.bench_rows import Row, timed_row
from ocular_safety.evaluation.stopwatch import percentiles
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.progress import Progress
from ocular_safety.ros.bench.usage import measured
from ocular_safety.ros.commands import RELAY
from ocular_safety.ros.relay import RELAY_IN, RELAY_OUT
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.shuttle import Shuttle
from ocular_safety.stack.nodes import process_names
from ocular_safety.stack.ports import STATUS
from ocular_safety.stack.watchdog import ALARM

# Out of step with the nodes' timers. In step, a run would time one lucky or unlucky phase.
_PERIOD = 0.01013  # s


class Turns(contextlib.ExitStack):
    """Every process that `up` would start, the relay, and a `Shuttle` that commands both."""

    def __init__(self, file: Path, overrides: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        recordings = self.enter_context(tempfile.TemporaryDirectory())
        self._overrides = {**(overrides or {}), "recording_folder": recordings, "watchdog": True}
        self._file, self._modes = file, Counter[str]()
        self.parameters = load_parameters(file, overrides=self._overrides)
        self.shuttle = Shuttle(self.parameters, RELAY_IN, RELAY_OUT)
        self.shuttle.period = _PERIOD
        self.shuttle.inputs.append(
            (STATUS, lambda now, status: self._modes.update([status.decision.mode]))
        )

    def start(self, options: Mapping[str, Mapping[str, Any]], mode: str) -> None:
        """With `options` by process, which may name further ones. Waits for the filter's `mode`."""
        shuttle = self.shuttle
        self.live = self.enter_context(simulation(shuttle, self._file, "bench", self._overrides))
        for name in dict.fromkeys([*process_names(self.parameters), RELAY, *options]):
            self.live.processes.start(name, **options.get(name, {}))
        self.pid = self.live.processes.running[FILTER_NODE].pid
        timings = shuttle.filter.microseconds, shuttle.peer.microseconds
        self.live.wait_for(lambda: shuttle.mode == mode and all(timings))
        shuttle.is_driving = True

    @contextlib.contextmanager
    def timing(self, case: str, size: int) -> Iterator[Row]:
        """The row is filled on leaving. `faults` counts statuses, and `alarms` the watchdog's."""
        ours, theirs = self.shuttle.filter.microseconds, self.shuttle.peer.microseconds
        del ours[:], theirs[:], self._modes["fault"]
        row: Row = {}
        alarms = self.live.log().count(ALARM)
        with measured(self.pid) as usage:
            yield row
        if not (ours and theirs):
            raise InputError("no command was answered in that time")
        row |= timed_row(case, size, [1e3 * each for each in ours]) | usage
        row |= {"peer": "bare relay"} | percentiles([1e3 * each for each in theirs], "peer_")
        row |= {"max_us": max(ours), "peer_max_us": max(theirs), "peer_steps": len(theirs)}
        row |= {"faults": self._modes["fault"], "alarms": self.live.log().count(ALARM) - alarms}

    def row(self, case: str, size: int, seconds: float, progress: Progress) -> Row:
        with self.timing(case, size) as row:
            for _ in progress(range(math.ceil(seconds)), case, math.ceil(seconds)):
                self.live.wait_until(time.monotonic() + 1.0)
        return row
