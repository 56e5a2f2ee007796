"""The calibration node."""

import math

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.recorder import StopRecorder
from ocular_safety.calibration.scoring import score_stop
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.dynamics.checks import check_dynamics
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Dynamics
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import CALIBRATION, DYNAMICS, Ports


class CalibrationNode(Component):
    period = 0.25

    def __init__(self, parameters: Parameters) -> None:
        bundle, ports = bundle_for(parameters), Ports(parameters)
        self._expected, self._robot = (bundle.id, bundle.prototypes.shape[1]), bundle.manifest.robot
        self._thresholds, self._recorder = Thresholds(bundle, parameters.risk), StopRecorder()
        self._frames = Frames(parameters.base_frame_id)
        self._dynamics: Dynamics | None = None
        super().__init__(
            [
                (ports.tf_static, lambda now, transforms: self._frames.update(transforms)),
                (ports.reference, self._on_reference),
                (ports.command_out, self._on_command),
                (DYNAMICS, self._on_dynamics),
            ],
            [CALIBRATION],
        )

    def tick(self, now: float) -> None:
        self.send(CALIBRATION, self._thresholds.calibration(now))

    def _on_dynamics(self, now: float, dynamics: Dynamics) -> None:
        try:
            check_dynamics(dynamics, len(self._robot.braking))
            if (dynamics.bundle, dynamics.context.encodings.shape[1]) != self._expected:
                raise InputError("the dynamics node runs another bundle")
        except InputError as error:
            self.note(str(error))
        else:
            self.note("")
            self._dynamics, self._recorder.context = dynamics, dynamics.context

    def _on_command(self, now: float, command: Command) -> None:
        self._recorder.on_command(command.stamp or now, command.velocity)

    def _on_reference(self, now: float, odometry: Odometry) -> None:
        mount = self._frames.mount(odometry.frame or self._frames.base)
        if mount is None or self._dynamics is None:
            return
        sensor = mount[0, 3], mount[1, 3], math.atan2(mount[1, 0], mount[0, 0])
        if stop := self._recorder.on_pose(odometry.stamp, compose(odometry.pose, invert(sensor))):
            model, encodings = self._dynamics.model, self._dynamics.context.encodings
            self._thresholds.add(score_stop(stop, self._robot, model, encodings))
