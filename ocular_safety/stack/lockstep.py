"""Runs components in one process, on a clock that the caller advances."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any

from ocular_safety.stack.component import Component, Handler, Port

_ROUNDING = 1e-6  # s


class Lockstep:
    def __init__(self, components: Iterable[Component]) -> None:
        self.now = self._start = 0.0
        self._handlers: dict[str, list[Handler]] = defaultdict(list)
        self._queue: deque[tuple[str, Any]] = deque()
        self._ticks: dict[Component, int] = {}
        self._due: dict[Component, float] = {}
        for component in components:
            self.add(component)

    def add(self, component: Component) -> None:
        component.send = self._enqueue
        for port, handler in component.inputs:
            self.listen(port, handler)
        if component.period:
            self._count(component, int((self.now - self._start) / component.period))

    def listen(self, port: Port, handler: Handler) -> None:
        self._handlers[port.topic].append(handler)

    def remove(self, component: Component) -> None:
        """As if its process had been killed."""
        self._ticks.pop(component, None)
        self._due.pop(component, None)
        for port, handler in component.inputs:
            self._handlers[port.topic].remove(handler)

    def publish(self, port: Port, record: Any) -> None:
        self._enqueue(port, record)
        self._deliver()

    def jump_to(self, time: float) -> None:
        """Sets the clock, either way, with no ticks in between."""
        self.now = self._start = time
        for component in self._ticks:
            self._count(component, 0)

    def run_until(self, time: float) -> None:
        due = self._due
        while due:
            component = min(due, key=due.__getitem__)
            if due[component] > time + _ROUNDING:
                break
            self.now = max(self.now, due[component])
            self._count(component, self._ticks[component] + 1)
            component.tick(self.now)
            self._deliver()
        self.now = max(self.now, time)

    def _count(self, component: Component, ticks: int) -> None:
        self._ticks[component] = ticks
        self._due[component] = self._start + (ticks + 1) * (component.period or math.inf)

    def _enqueue(self, port: Port, record: Any) -> None:
        self._queue.append((port.topic, record))

    def _deliver(self) -> None:
        while self._queue:
            topic, record = self._queue.popleft()
            for handler in self._handlers[topic]:
                handler(self.now, record)
