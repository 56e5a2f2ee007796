"""The stops that an arm's parameter file implies, read from the filter's own envelope."""

from typing import Any

import numpy as np

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.filter.safety_filter import LEAST_HOLD, AnyFilter, SafetyFilter
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointMotion
from ocular_safety.records.knowledge import Dynamics
from ocular_safety.stack.arm.payload_node import payload_context


def tell_payload(safety: AnyFilter, stretch: int) -> None:
    """Hands the filter its bundle's knowledge for good, with one class of payload."""
    parameters = safety.parameters
    bundle = bundle_for(parameters)
    model = DynamicsModel(bundle.dynamics_model, safety.robot.axes, 1)
    compacted = compact(model, bundle.manifest, bundle.prototypes)
    calibration = Thresholds(bundle, parameters.risk, parameters.risk_measure).calibration(0.0)
    safety.knowledge.pin(
        Dynamics(payload_context(parameters), bundle.id, compacted), calibration, stretch
    )


def arm_stops(parameters: ArmParameters) -> dict[str, Any]:
    """How far each joint may go from its top speed."""
    safety: AnyFilter = SafetyFilter(parameters)
    robot, rows = parameters.robot, []
    classes = list(bundle_for(parameters).manifest.floors) if parameters.bundle else []
    for stretch, payload in enumerate([*classes, "unknown"]):
        if classes:
            tell_payload(safety, stretch)
        for joint, velocity in enumerate(np.diag(robot.max_velocity)):
            safety.robot.begin(
                0.0, JointMotion(0.0, np.array([0.0 * velocity, velocity])), LEAST_HOLD
            )
            rows.append(
                {
                    "payload": payload,
                    "joint": robot.joints[joint],
                    "speed": robot.max_velocity[joint],
                    "envelope": max(
                        float(path[-1, joint]) for path in safety.robot.stop_paths(velocity)
                    ),
                    "is_calibrated": bool(classes)
                    and not (safety.robot.doubt or safety.knowledge.cause),
                }
            )
    spheres = safety.senses.robot.body.spheres
    outer = [sphere.bulge for sphere in spheres if sphere.solid.link > safety.robot.axes // 2]
    return {"rows": rows, "spheres": len(spheres), "bulge": float(max(outer, default=0.0))}
