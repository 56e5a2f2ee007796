"""Calls every kernel once, so that no real command waits for the compiler."""

import numpy as np

from ocular_safety.sensing.senses import Senses


def compile_kernels(senses: Senses) -> None:
    robot = senses.robot
    senses.on_velocity(0.0, np.zeros(robot.axes))
    for reader in senses.readers.values():
        reader.receive(0.0, reader.example())
    senses.people.compile_kernels()
    senses.on_points(0.0, [[1.0, 0.0]])
    robot.braking_at(senses.motion.latest)
    robot.begin(0.0, senses.motion.latest, 0.1)
    command = np.full(robot.axes, 0.01)
    robot.zone(command)
    robot.limit(command, 1.0)
    robot.is_permitted(command, command)
    robot.obstruction(command, last_resort=False)
    robot.linearise(command, may_steer=True)
    robot.corrected(command, np.zeros(len(robot.linearisation.gradients)))
    robot.record(0.0, robot.ramp(command))
    robot.stop_paths(command)
    senses.forget()
