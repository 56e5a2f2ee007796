"""Holds a process to a share of one core, by stopping and continuing it.

A cgroup's quota would need root, and is milder: it lets a sleeping process answer at once.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

_PERIOD = 0.01  # s


@contextlib.contextmanager
def throttled(pid: int, share: float) -> Iterator[dict[str, float]]:
    """On leaving, it holds the share for which the process was let run. That stays on one core."""
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), {max(os.sched_getaffinity(0))})
    # No thread will do: this process may wait, with the GIL, for a lock that the stopped one has.
    command, usage = [sys.executable, "-m", __name__, str(pid), str(share)], dict[str, float]()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as helper:
        assert helper.stdout
        helper.stdout.readline()
        yield usage
        usage["allowed_share"] = float(helper.communicate()[0])


def _alternate(pid: int, share: float) -> float:
    """Until standard input ends, as it also does if the parent dies."""
    start, let_run = time.monotonic(), 0.0
    while True:
        continued = time.monotonic()
        is_over = select.select([sys.stdin], [], [], share * _PERIOD)[0]
        os.kill(pid, signal.SIGSTOP)
        let_run += time.monotonic() - continued
        # A late stop is paid back, as a quota's overrun is.
        time.sleep(max(start + let_run / share - time.monotonic(), 0.0))
        os.kill(pid, signal.SIGCONT)
        if is_over:
            return let_run / (time.monotonic() - start)


if __name__ == "__main__":
    print("begun", flush=True)
    print(_alternate(int(sys.argv[1]), float(sys.argv[2])))
