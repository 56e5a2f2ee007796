"""The filter's sign of life, which tells a deliberate silence from a crash or a hang."""

from ocular_safety.stack.component import Port

# True while the filter is active. It runs on the steady clock, so a paused simulation is no hang.
# Not latched: a reliable reader holds new beats back while it waits for a lost one.
HEARTBEAT = Port("safety_filter/heartbeat", "std_msgs/msg/Bool", "newest")
# The watchdog's answer to each beat. DDS can take seconds to connect two nodes.
ECHO = Port("safety_filter/watchdog", HEARTBEAT.message, "newest")
BEAT_PERIOD = 0.05  # s
_MOST_MISSED = 5


class Pulse:
    """Counts missed beats and not seconds, so that a stall of the listener raises no alarm."""

    def __init__(self) -> None:
        self.is_expected = False
        self._missed = 0

    @property
    def is_lost(self) -> bool:
        return self.is_expected and self._missed > _MOST_MISSED

    def on_beat(self, is_active: bool) -> None:
        self.is_expected, self._missed = is_active, 0

    def tick(self) -> None:
        """To be called every BEAT_PERIOD."""
        self._missed += 1
