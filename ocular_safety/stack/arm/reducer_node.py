"""Reduces an arm's clouds. It follows the joints, to take the arm out of them."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.arm_view import ArmView
from ocular_safety.records.sensors import Cloud
from ocular_safety.sensing.arm.senses import ArmSenses
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.reducer_node import ReducerNode


class ArmReducerNode(ReducerNode):
    def __init__(self, parameters: ArmParameters) -> None:
        self._senses = senses = ArmSenses(parameters)
        joints = ArmPorts(parameters).joint_states, senses.on_joint_state
        super().__init__(parameters, senses.frames, [joints])
        senses.on_velocity(0.0, np.zeros((2, senses.robot.axes)))
        for name in self._reduced:  # which compiles the kernels
            self.reduce(name, Cloud(0.0, senses.frames.base, np.ones((1, 3))))
        self.forget()

    def configure(self, parameters: ArmParameters, footprint: Floats | None) -> None:
        self._senses.robot.configure(parameters, is_docking=False)
        self._senses.configure(parameters)

    def reduce(self, source: str, cloud: Cloud) -> ArmView:
        try:
            return self._senses.view_of(source, cloud)
        except InputError as error:
            return ArmView.unusable(cloud.stamp, self._frames.base, str(error))

    def forget(self) -> None:
        self._senses.forget()
