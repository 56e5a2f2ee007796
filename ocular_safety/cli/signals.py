"""For the commands that need ROS, or run until they are interrupted."""

import contextlib
import importlib
import signal
import threading
from collections.abc import Callable, Iterator

POLL = 0.1  # s
_ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


def require_ros() -> None:
    """If ROS is missing, that is said once, and before all else."""
    importlib.import_module("ocular_safety.msg")


def ready_to_run_nodes() -> threading.Event:
    """Returns the event that a signal sets."""
    require_ros()
    stopping = threading.Event()
    for number in _ENDINGS:
        signal.signal(number, lambda *_: stopping.set())
    return stopping


@contextlib.contextmanager
def interruptions() -> Iterator[Callable[[], bool]]:
    """Within, a signal only asks for the end, so that a robot is stopped and its log closed."""
    asked = threading.Event()
    with contextlib.ExitStack() as stack:
        for number in _ENDINGS:
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: asked.set()))
        yield asked.is_set
