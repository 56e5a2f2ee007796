"""A node's wiring, apart from whatever carries its messages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Handler = Callable[[float, Any], None]


@dataclass(frozen=True)
class Port:
    """`delivery` says which messages count: the newest, each one, or also those sent earlier."""

    topic: str
    message: str  # such as "sensor_msgs/msg/LaserScan"
    delivery: Literal["newest", "each", "latched"] = "each"
    # From a message to its record, in place of the usual conversion.
    read: Callable[[Any], Any] | None = field(default=None, compare=False)


class Component:
    """Handlers get the time and a record. Whoever runs the component replaces `send`."""

    period: float | None = None  # s between calls of `tick`

    def __init__(self, inputs: list[tuple[Port, Handler]], outputs: list[Port]) -> None:
        self.inputs = [(port, handler) for port, handler in inputs if port.topic]
        self.outputs = outputs
        self.send: Callable[[Port, Any], None] = lambda port, record: None
        self.report: Callable[[str], None] = lambda text: None
        self._reported = ""

    def tick(self, now: float) -> None:
        """Called every `period`."""

    def close(self, now: float) -> None:
        """Called once, while messages can still be sent."""

    def note(self, problem: str) -> None:
        """Reports a problem once, however long it lasts. Empty means that all is well."""
        if problem and problem != self._reported:
            self.report(problem)
        self._reported = problem
