"""The last seconds of a robot's traffic, as serialised messages in bounded memory."""

from collections import deque
from typing import NamedTuple

from ocular_safety.stack.component import Port

WINDOW = 12.0  # s
MOST_BYTES = 64_000_000
_OVERHEAD = 200  # bytes that Python spends on each message
_MOST_LATCHED = 100  # a topic; each publisher of fixed transforms sends its own
_MOST_KEPT_BYTES = 100_000  # of a message that outlives the window


class Entry(NamedTuple):
    nanoseconds: int  # since the epoch
    port: Port
    data: bytes


class RecentMessages:
    """Each topic's last word outlives the window, since a mount or a hold is said only once."""

    def __init__(self, most_bytes: int = MOST_BYTES) -> None:
        self._entries: deque[Entry] = deque()
        self._earlier: dict[Port, deque[Entry]] = {}
        self._room = most_bytes

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)
        self._room -= len(entry.data) + _OVERHEAD
        while self._entries and (
            self._room < 0 or abs(entry.nanoseconds - self._entries[0].nanoseconds) > WINDOW * 1e9
        ):
            old = self._entries.popleft()
            self._room += len(old.data) + _OVERHEAD
            if len(old.data) <= _MOST_KEPT_BYTES:
                is_mounts = old.port.delivery == "latched" and old.port.message.startswith("tf2")
                kept = deque[Entry](maxlen=_MOST_LATCHED if is_mounts else 1)
                self._earlier.setdefault(old.port, kept).append(old)

    def entries(self) -> list[Entry]:
        """In order, with those from before the window moved up to its start."""
        if not self._entries:
            return []
        start = self._entries[0].nanoseconds - 1
        earlier = [entry for kept in self._earlier.values() for entry in kept]
        return [*(entry._replace(nanoseconds=start) for entry in earlier), *self._entries]
