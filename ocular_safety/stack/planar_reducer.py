"""Reduces a wheeled robot's clouds."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Cloud, ReducedCloud
from ocular_safety.sensing.cloud_reducer import CloudReducer
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.reducer_node import ReducerNode


class PlanarReducerNode(ReducerNode):
    def __init__(self, parameters: Parameters) -> None:
        frames = Frames(parameters.base_frame_id)
        super().__init__(parameters, frames, [])
        self._reducers = {name: CloudReducer(name, frames) for name in self._reduced}
        self.configure(parameters, None)
        for name in self._reducers:  # which compiles the kernels
            self.reduce(name, Cloud(0.0, frames.base, np.ones((1, 3))))

    def configure(self, parameters: Parameters, footprint: Floats | None) -> None:
        corners = np.array(parameters.robot.footprint) if footprint is None else footprint
        for reducer in self._reducers.values():
            reducer.configure(parameters, corners)

    def reduce(self, source: str, cloud: Cloud) -> ReducedCloud:
        return self._reducers[source].reduce(cloud)
