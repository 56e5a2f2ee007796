"""An arm's calibration node."""

from ocular_safety.calibration.arm_stops import ArmStopRecorder, score_arm_stop
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointState
from ocular_safety.records.knowledge import UNSEEN
from ocular_safety.records.sensors import Command
from ocular_safety.sensing.arm.joints import matched
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.calibration_node import Calibrator


class ArmCalibrationNode(Calibrator):
    def __init__(self, parameters: ArmParameters) -> None:
        self._ports = ports = ArmPorts(parameters)
        self._joints = parameters.robot.joints
        self._recorder = ArmStopRecorder(parameters.robot.max_velocity)
        super().__init__(
            parameters,
            [(ports.joint_states, self._on_state), (ports.command_out, self._on_command)],
        )

    def _on_command(self, now: float, command: Command) -> None:
        context = self.dynamics.context if self.dynamics else None
        self._recorder.stretch = int(context.cells.min(initial=UNSEEN)) if context else UNSEEN
        self._recorder.on_command(command.stamp or now, self._ports.velocity(command))

    def _on_state(self, now: float, state: JointState) -> None:
        motion, dynamics = matched(self._joints, state), self.dynamics
        stop = self._recorder.on_motion(motion) if motion else None
        if stop and dynamics and stop.stretch < len(dynamics.context.encodings):
            self.add(now, score_arm_stop(stop, dynamics.model, dynamics.context.encodings))
