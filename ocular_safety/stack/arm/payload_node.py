"""An arm's context node. Each stretch is a class of payload, and its encoding the greatest mass."""

import math

import numpy as np

from ocular_safety.bundle.files import bundle_for
from ocular_safety.context.payload import PayloadEstimator
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointState
from ocular_safety.records.knowledge import UNSEEN, Context, Response
from ocular_safety.sensing.arm.joints import matched
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import CONTEXT


def payload_context(parameters: ArmParameters) -> Context:
    """With no payload known yet."""
    bundle, nowhere = bundle_for(parameters), np.zeros((0, 0), np.uint8)
    classes, frame = bundle.prototypes, parameters.base_frame_id
    familiar = np.ones(len(classes), bool)
    return Context(0.0, frame, bundle.id, (0.0, 0.0, 0.0), 1.0, nowhere, classes, familiar)


class PayloadNode(Component):
    period = 0.1

    def __init__(self, parameters: ArmParameters) -> None:
        self._context, self._joints = payload_context(parameters), parameters.robot.joints
        self._estimator, self._stamp = PayloadEstimator(parameters), -math.inf
        super().__init__([(ArmPorts(parameters).joint_states, self._on_state)], [CONTEXT])

    def tick(self, now: float) -> None:
        if self._stamp == -math.inf:
            return
        payload = self._estimator.estimate(self._stamp)
        stretch = payload.stretch(self._context.encodings[:, 0])
        context, finding = self._context.all_on(stretch), ""
        if payload.error < math.inf:
            finding = f"payload {payload.mass:.1f} ± {payload.error:.1f} kg"
        context.stamp, context.response = self._stamp, Response(finding=finding)
        self.send(CONTEXT, context)
        self.note("the payload is over the calibrated one" if finding and stretch == UNSEEN else "")

    def _on_state(self, now: float, state: JointState) -> None:
        if motion := matched(self._joints, state):
            self._estimator.add(motion)
            self._stamp = motion.stamp
