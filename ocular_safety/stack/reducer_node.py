"""Reduces point clouds apart from the fast node, which a dense one would hold up."""

import functools
import math
from typing import Any

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.sensors import Cloud
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.component import Component, Handler, Port
from ocular_safety.stack.motion_inputs import mount_inputs
from ocular_safety.stack.ports import SETTINGS, ports_of
from ocular_safety.stack.settings import read_settings

_CLOCK_JITTER = 0.05  # s


class ReducerNode(Component):
    """It judges nothing. If it falls silent, its sources go stale, and the filter stops."""

    def __init__(
        self, parameters: StackParameters, frames: Frames, more: list[tuple[Port, Handler]]
    ) -> None:
        self._parameters, ports = parameters, ports_of(parameters)
        self._reduced, self._frames, self._now = ports.reduced, frames, -math.inf
        inputs: list[tuple[Port, Handler]] = [
            *mount_inputs(ports, frames),
            *more,
            (SETTINGS, self._on_settings),
            *(
                (ports.sources[name], functools.partial(self._on_cloud, name))
                for name in ports.reduced
            ),
        ]
        timed = [(port, functools.partial(self._in_time, handler)) for port, handler in inputs]
        super().__init__([*timed], list(ports.reduced.values()))

    def configure(self, parameters: Any, footprint: Floats | None) -> None:
        raise NotImplementedError

    def reduce(self, source: str, cloud: Cloud) -> object:
        """An unusable cloud gives a record too, so that the filter stops for it and says why."""
        raise NotImplementedError

    def forget(self) -> None:
        """After the clock has jumped back."""
        self._frames.forget()

    def _in_time(self, handler: Handler, now: float, record: Any) -> None:
        if now < self._now - _CLOCK_JITTER:
            self.forget()
        self._now = now
        handler(now, record)

    def _on_settings(self, now: float, text: str) -> None:
        self.configure(*read_settings(text, self._parameters))

    def _on_cloud(self, source: str, now: float, cloud: Cloud) -> None:
        self.send(self._reduced[source], self.reduce(source, cloud))
