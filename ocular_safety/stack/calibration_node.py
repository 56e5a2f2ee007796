"""The calibration node."""

import math
from typing import Any

from pydantic import TypeAdapter

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.leaf import LeafState
from ocular_safety.calibration.recorder import StopRecorder
from ocular_safety.calibration.scoring import Scored, score_stop
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.dynamics.checks import check_dynamics
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.records.knowledge import Dynamics
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.reference import base_pose
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.memory import Learner
from ocular_safety.stack.ports import CALIBRATION, DYNAMICS, TRACKS, Ports

_AMONG_PEOPLE = 5.0  # s after the last of them was tracked
_LEAVES = TypeAdapter(list[LeafState])


class Calibrator(Learner):
    """What every kind of robot shares. A subclass measures the stops."""

    period = 0.25

    def __init__(self, parameters: StackParameters, inputs: list[tuple[Port, Handler]]) -> None:
        self.bundle = bundle = bundle_for(parameters)
        self.bundle_id, self._is_adaptive = bundle.id, parameters.adaptation.enabled
        self._thresholds = Thresholds(bundle, parameters.risk, parameters.risk_measure)
        self.dynamics: Dynamics | None = None
        super().__init__([*inputs, (DYNAMICS, self._on_dynamics)], [CALIBRATION])

    def tick(self, now: float) -> None:
        self.send(CALIBRATION, self._thresholds.calibration(now, self.risk_share(now)))

    def risk_share(self, now: float) -> float:
        """How much of `risk` is the robot's own."""
        return 1.0

    def add(self, now: float, scored: Scored) -> None:
        if self._is_adaptive:
            self._thresholds.add(scored)
            self.tick(now)

    def learned(self) -> Any:
        return [leaf.state.model_dump() for leaf in self._thresholds.leaves]

    def recall(self, learned: Any) -> None:
        pairs = list(zip(self._thresholds.leaves, _LEAVES.validate_python(learned), strict=True))
        for leaf, state in pairs:
            leaf.state = state

    def _on_dynamics(self, now: float, dynamics: Dynamics) -> None:
        bundle, features = self.bundle, dynamics.context.encodings.shape[1]
        try:
            check_dynamics(dynamics, len(bundle.manifest.robot.braking))
            if (dynamics.bundle, features) != (bundle.id, bundle.prototypes.shape[1]):
                raise InputError("the dynamics node runs another bundle")
        except InputError as error:
            self.note(str(error))
        else:
            self.note("")
            self.dynamics = dynamics


class CalibrationNode(Calibrator):
    def __init__(self, parameters: Parameters) -> None:
        ports = Ports(parameters)
        self._recorder, self._frames = StopRecorder(), Frames(parameters.base_frame_id)
        self._foreseen: Dynamics | None = None
        self._robot = parameters.robot
        self._people_at, self._own_share = -math.inf, 1.0 - parameters.people.risk_share
        super().__init__(
            parameters,
            [
                (ports.tf_static, lambda now, transforms: self._frames.update(transforms)),
                (ports.reference, self._on_reference),
                (ports.command_out, self._on_command),
                (TRACKS, self._on_tracks),
            ],
        )

    def risk_share(self, now: float) -> float:
        return self._own_share if 0.0 <= now - self._people_at < _AMONG_PEOPLE else 1.0

    def _on_tracks(self, now: float, tracks: object) -> None:
        before, self._people_at = self.risk_share(now), now
        if self.risk_share(now) != before:
            self.tick(now)

    def _on_command(self, now: float, command: Command) -> None:
        # A stop is judged by what was believed before it, not by what it went on to teach.
        if self.dynamics and not self._recorder.is_measuring:
            self._foreseen, self._recorder.context = self.dynamics, self.dynamics.context
        self._recorder.on_command(command.stamp or now, command.velocity)

    def _on_reference(self, now: float, odometry: Odometry) -> None:
        pose = base_pose(odometry, self._frames)
        stop = pose and self._recorder.on_pose(odometry.stamp, pose)
        if stop and self._foreseen:
            model, encodings = self._foreseen.model, self._foreseen.context.encodings
            self.add(now, score_stop(stop, self._robot, model, encodings))
