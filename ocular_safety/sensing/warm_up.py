"""Calls every kernel once, so that no real command waits for the compiler."""

import numpy as np

from ocular_safety.robots.kind import call_each_method
from ocular_safety.sensing.senses import Senses


def compile_kernels(senses: Senses) -> None:
    robot = senses.robot
    senses.on_velocity(0.0, np.zeros(robot.axes))
    for reader in senses.readers.values():
        reader.receive(0.0, reader.example())
    senses.people.compile_kernels()
    senses.on_points(0.0, [[1.0, 0.0]])
    robot.braking_at(senses.motion.latest)
    call_each_method(robot, senses.motion.latest)
    senses.forget()
