"""When a node that has ended is started again, for `up` and the launch files alike."""

from ocular_safety.ros.commands import REFUSED

RESTART_DELAY = 2.0  # s
MOST_RESTARTS = 5
_FORGIVEN_AFTER = 600.0  # s; well over the longest start, so that a failing one is always counted


class Restarts:
    def __init__(self) -> None:
        self._deaths: dict[str, tuple[int, float]] = {}

    def judge(self, name: str, code: int, now: float) -> tuple[bool, str]:
        """Whether to start it again, and a line that says so."""
        count, last = self._deaths.get(name, (0, now))
        count = count + 1 if now - last < _FORGIVEN_AFTER else 1
        self._deaths[name] = count, now
        if code == REFUSED:
            return False, f"{name} refused its parameters, and stays down."
        if count > MOST_RESTARTS:
            return False, f"{name} ended {count} times in a row, and stays down."
        return True, f"{name} ended with code {code}, and starts again in {RESTART_DELAY:g} s."
