"""Reduces point clouds apart from the fast node, which a dense one would hold up."""

import functools
import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.validation import wheeled_only
from ocular_safety.records.sensors import Cloud
from ocular_safety.sensing.cloud_reducer import CloudReducer
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.component import Component
from ocular_safety.stack.motion_inputs import mount_inputs
from ocular_safety.stack.ports import SETTINGS, Ports
from ocular_safety.stack.settings import read_settings


class ReducerNode(Component):
    """It judges nothing. If it falls silent, its sources go stale, and the filter stops."""

    def __init__(self, parameters: Parameters) -> None:
        self._ports = ports = Ports(parameters)
        self._frames = frames = Frames(parameters.base_frame_id)
        self._reducers = {name: CloudReducer(name, frames) for name in ports.reduced}
        self._stamps = dict.fromkeys(ports.reduced, -math.inf)
        self._configure(parameters, np.array(parameters.robot.footprint))
        for reducer in self._reducers.values():  # which compiles the kernels
            reducer.reduce(Cloud(0.0, frames.base, np.ones((1, 3))))
        clouds = [
            (ports.sources[name], functools.partial(self._on_cloud, name)) for name in ports.reduced
        ]
        super().__init__(
            [*mount_inputs(ports, frames), (SETTINGS, self._on_settings), *clouds],
            list(ports.reduced.values()),
        )

    def _on_cloud(self, name: str, now: float, cloud: Cloud) -> None:
        if cloud.stamp < self._stamps[name]:  # the clock has jumped back
            self._frames.forget()
            self._stamps = dict.fromkeys(self._stamps, -math.inf)
        self._stamps[name] = cloud.stamp
        self.send(self._ports.reduced[name], self._reducers[name].reduce(cloud))

    def _on_settings(self, now: float, text: str) -> None:
        parameters, footprint = read_settings(text)
        self._configure(wheeled_only(parameters), footprint)

    def _configure(self, parameters: Parameters, footprint: Floats) -> None:
        for name in self._reducers.keys() & parameters.sources.keys():
            self._reducers[name].configure(parameters, footprint)
