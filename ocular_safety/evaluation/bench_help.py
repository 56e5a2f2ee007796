"""Times `ocular-safety --help`, from the process's birth to its end."""

import subprocess
import sys

from ocular_safety.evaluation.bench_rows import Row, nanoseconds_of, timed_row

_COMMAND = sys.executable, "-c", "from ocular_safety.cli.main import main; main()", "--help"


def bench_help(count: int) -> Row:
    times = [nanoseconds_of(subprocess.check_output, _COMMAND, timeout=60.0) for _ in range(count)]
    return timed_row("help", 1, times)
