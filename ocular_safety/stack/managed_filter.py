"""The fast node with an off switch and a heartbeat."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.heartbeat import BEAT_PERIOD, HEARTBEAT
from ocular_safety.stack.ports import STATUS, ports_of

_TICKS_PER_BEAT = round(BEAT_PERIOD / FilterNode.period)


class ManagedFilter(Component):
    """While inactive it sends no command, but goes on sensing, so that it resumes at once."""

    period = FilterNode.period

    def __init__(self, parameters: StackParameters) -> None:
        node: FilterNode[Any, Any] = FilterNode(parameters)
        self._node = node
        self.filter, self.is_active, self._ticks = node.filter, False, 0
        self.status_listeners: list[Callable[[FilterStatus], None]] = []
        node.send, node.report = self._forward, lambda text: self.report(text)  # noqa: PLW0108
        commands = ports_of(parameters).command_in
        self._answer = dict(node.inputs)[commands]
        inputs = [
            (port, self._on_command if port == commands else handler)
            for port, handler in node.inputs
        ]
        super().__init__(inputs, [*node.outputs, HEARTBEAT])

    def activate(self) -> None:
        self.is_active = True
        self.send(HEARTBEAT, True)

    def deactivate(self, now: float) -> None:
        self.close(now)
        self.is_active = False
        self.send(HEARTBEAT, False)

    def tick(self, now: float) -> None:
        if self.is_active:
            self._node.tick(now)
        self._ticks += 1
        if self._ticks % _TICKS_PER_BEAT == 0:
            self.send(HEARTBEAT, self.is_active)

    def close(self, now: float) -> None:
        # As a command, so that the filter knows of the stop if it is activated again.
        self._on_command(now, Command(0.0, np.zeros(self.filter.robot.axes)))

    def _on_command(self, now: float, command: Command) -> None:
        if self.is_active:
            self._answer(now, command)

    def _forward(self, port: Port, record: Any) -> None:
        self.send(port, record)
        if port is STATUS:
            for listener in self.status_listeners:
                listener(record)
