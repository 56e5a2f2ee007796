"""Starts nodes as processes that cannot outlive their parent."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

from ocular_safety.ros.commands import ONE_THREAD, node_command

_PR_SET_PDEATHSIG = 1
_GRACE = 3.0  # s


def end_with_parent() -> Callable[[], object]:
    """For `preexec_fn`."""
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


class Processes(contextlib.AbstractContextManager["Processes"]):
    def __init__(
        self,
        file: Path,
        namespace: str = "",
        overrides: Mapping[str, Any] | None = None,
        log: IO[Any] | None = None,
    ) -> None:
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.environment = dict(ONE_THREAD)
        self._file, self._overrides, self._log = file, overrides, log or sys.stderr
        self._remap = ["--ros-args", "-r", f"__ns:=/{namespace.strip('/')}"]

    def start(self, name: str, **options: Any) -> None:
        self.running[name] = subprocess.Popen(
            node_command(name, self._file, self._overrides, **options) + self._remap,
            env=os.environ | self.environment,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            preexec_fn=end_with_parent(),  # noqa: PLW1509
        )

    def ended(self) -> dict[str, int]:
        """The exit codes of those that have ended since the last call."""
        codes = {name: process.poll() for name, process in self.running.items()}
        ended = {name: code for name, code in codes.items() if code is not None}
        for name in ended:
            del self.running[name]
        return ended

    def __exit__(self, *exception: object) -> None:
        for process in self.running.values():
            process.terminate()
        deadline = time.monotonic() + _GRACE
        for process in self.running.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0.0))
            process.kill()
            process.wait()
