"""How fresh and sound one input is."""

import math

CLOCK_HINT = "do all nodes agree on use_sim_time?"
_LEAST_TIMEOUT = 0.25  # s
_PATIENCE = 2.0  # times the usual age at which the next message comes
_FORGETTING = 0.98  # of the greatest recent age, for each message
_SETTLED = 3  # messages
_LIVE = 5  # messages in a row that differ


class Health:
    """An input that the robot may not move without."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._fixed = self._longest = self.timeout = 0.0
        self.forget()

    def forget(self) -> None:
        self.stamp, self.problem, self.timeout = -math.inf, "", self._longest
        self._usual_age, self._count = 0.0, 0
        self._content: object = None
        self._changes = 0

    def set_timeout(self, fixed: float, cap: float) -> None:
        """With `fixed` at 0, the timeout follows the input's rate and delay, up to `cap`."""
        self._fixed, self._longest = fixed, fixed or cap
        self.timeout = self._longest

    def is_current(self, now: float, stamp: float) -> bool:
        if abs(now - stamp) <= self._longest:
            return stamp >= self.stamp
        direction = "in the future" if stamp > now else "old on arrival"
        self._complain(now, f"stamps are {abs(now - stamp):.2g} s {direction}; {CLOCK_HINT}")
        return False

    def is_frozen(self, now: float, content: object, must_change: bool) -> bool:
        """A hung driver may restamp its last message. It shows if messages used to differ."""
        if content != self._content:
            self._content, self._changes = content, self._changes + 1
            return False
        if not (must_change and self._changes >= _LIVE):
            self._changes = 0
            return False
        self._complain(now, "frozen: it repeats one message under new stamps")
        return True

    def accept(self, now: float, stamp: float) -> None:
        age, self.stamp, self.problem = now - self.stamp, stamp, ""
        if not self._fixed and age <= self._longest:
            # Calls of min and max would take three times as long, on every message.
            usual = _FORGETTING * self._usual_age
            self._usual_age = usual = age if age > usual else usual
            self._count += 1
            if self._count >= _SETTLED:
                timeout = _PATIENCE * usual
                timeout = timeout if timeout > _LEAST_TIMEOUT else _LEAST_TIMEOUT
                self.timeout = timeout if timeout < self._longest else self._longest

    def _complain(self, now: float, problem: str) -> None:
        # One useless message must not spoil data that is still fresh.
        if now - self.stamp > self.timeout:
            self.problem = problem
