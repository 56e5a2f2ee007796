"""For the commands that run until they are interrupted."""

import importlib
import signal
import threading

POLL = 0.1  # s


def ready_to_run_nodes() -> threading.Event:
    """Returns the event that a signal sets. If ROS is missing, that is said once, and here."""
    importlib.import_module("ocular_safety.msg")
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    return stopping
