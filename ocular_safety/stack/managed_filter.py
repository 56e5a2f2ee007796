"""The fast node with an off switch and a heartbeat."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.heartbeat import BEAT_PERIOD, ECHO, HEARTBEAT
from ocular_safety.stack.ports import STATUS, ports_of

PATIENCE = 10.0  # s for the watchdog to answer; Fast DDS repeats a lost announcement every 3 s


class ManagedFilter(Component):
    """While inactive it sends no command, but goes on sensing, so that it resumes at once.

    Once activated it waits for the watchdog, which can miss only a filter that it has heard.
    """

    period = FilterNode.period

    def __init__(self, parameters: StackParameters) -> None:
        node: FilterNode[Any, Any] = FilterNode(parameters)
        self._node = node
        self.filter, self.is_active, self._beats_to_wait = node.filter, False, 0
        self.status_listeners: list[Callable[[FilterStatus], None]] = []
        node.send, node.report = self._forward, lambda text: self.report(text)  # noqa: PLW0108
        commands = ports_of(parameters).command_in
        self._answer = dict(node.inputs)[commands]
        inputs = [
            (port, self._on_command if port == commands else handler)
            for port, handler in node.inputs
        ]
        super().__init__([*inputs, (ECHO, self._on_echo)], [*node.outputs, HEARTBEAT])

    def activate(self) -> None:
        self.is_active = True
        self._beats_to_wait = round(PATIENCE / BEAT_PERIOD) * self.filter.parameters.watchdog

    def deactivate(self, now: float) -> None:
        self.close(now)
        self.is_active = False
        self.send(HEARTBEAT, False)

    def tick(self, now: float) -> None:
        if self.is_active:
            self._node.tick(now)

    def beat(self) -> None:
        """To be called every BEAT_PERIOD, by a timer of its own: a loaded node skips ticks."""
        self.send(HEARTBEAT, self.is_active)
        if self.is_active and self._beats_to_wait:
            self._beats_to_wait -= 1
            if not self._beats_to_wait:
                self.report(f"no watchdog has answered in {PATIENCE:g} s: going on without one")

    def close(self, now: float) -> None:
        # As a command, so that the filter knows of the stop if it is activated again.
        if self.is_active:
            self._answer(now, Command(0.0, np.zeros(self.filter.robot.axes)))

    def _on_echo(self, now: float, is_watched: bool) -> None:
        if is_watched:
            self._beats_to_wait = 0

    def _on_command(self, now: float, command: Command) -> None:
        if self.is_active and not self._beats_to_wait:
            self._answer(now, command)

    def _forward(self, port: Port, record: Any) -> None:
        self.send(port, record)
        if port is STATUS:
            for listener in self.status_listeners:
                listener(record)
