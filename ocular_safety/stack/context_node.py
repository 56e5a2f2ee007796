"""The context node: what the camera shows, corrected by how the robot responds."""

from typing import Any

from ocular_safety.bundle.files import bundle_for
from ocular_safety.context.encoding import StretchEncoder
from ocular_safety.context.response import ResponseTracker
from ocular_safety.context.tracker import ContextTracker
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.stack.camera_node import CameraNode
from ocular_safety.stack.component import Port
from ocular_safety.stack.memory import Learner
from ocular_safety.stack.ports import Ports


class ContextNode(CameraNode, Learner):
    def __init__(self, parameters: Parameters) -> None:
        bundle = bundle_for(parameters)
        labels = list(bundle.manifest.floors.values())
        tracker = ContextTracker(parameters, labels, StretchEncoder(bundle).encode, bundle.id)
        super().__init__(parameters, tracker)
        self._response = ResponseTracker(parameters, bundle, tracker.motion)
        self.bundle_id, self._is_adaptive = bundle.id, parameters.adaptation.enabled
        self.inputs.append((Ports(parameters).command_out, self._on_command))
        if topic := parameters.adaptation.floor_topic:
            self.inputs.append((Port(topic, "std_msgs/msg/String"), self._on_floor))

    def learned(self) -> Any:
        return self._response.learned()

    def recall(self, learned: Any) -> None:
        self._response.recall(learned)

    def _tell(self, now: float, seen: Context) -> None:
        super()._tell(now, self._response.correct(seen, now))

    def _tell_bad_news(self, now: float) -> None:
        """It does not wait for the next image."""
        if seen := self._response.seen:
            self._tell(now, seen)

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        before = self._tracker.motion.latest
        super()._on_odometry(now, odometry)
        is_new = self._tracker.motion.latest is not before
        if is_new and self._is_adaptive and self._response.on_wheels(odometry.velocity[2]):
            self._tell_bad_news(now)

    def _after_reference(self, now: float) -> None:
        if self._is_adaptive and self._response.on_reference():
            self._tell_bad_news(now)

    def _on_command(self, now: float, command: Command) -> None:
        self._response.efforts.on_command(now, command.velocity)

    def _on_floor(self, now: float, name: str) -> None:
        self._response.traction.tell(name.strip())
