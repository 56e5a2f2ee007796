"""The inputs of a motion estimator other than the wheels, which two nodes share."""

from collections.abc import Callable

from ocular_safety.records.sensors import Odometry
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.ports import Ports, StackPorts


def mount_inputs(ports: StackPorts, frames: Frames) -> list[tuple[Port, Handler]]:
    return [
        (ports.tf, lambda now, transforms: frames.update_moving(transforms)),
        (ports.tf_static, lambda now, transforms: frames.update(transforms)),
    ]


def motion_inputs(
    ports: Ports,
    frames: Frames,
    estimator: MotionEstimator,
    after_reference: Callable[[float], None] = lambda now: None,
) -> list[tuple[Port, Handler]]:
    def on_reference(now: float, odometry: Odometry) -> None:
        estimator.on_reference(odometry)
        after_reference(now)

    return [
        *mount_inputs(ports, frames),
        (ports.imu, lambda now, imu: estimator.on_imu(imu)),
        (ports.reference, on_reference),
    ]
