"""Calls every kernel once, so that no real command waits for the compiler."""

import numpy as np

from ocular_safety.records.sensors import Scan
from ocular_safety.sensing.senses import Senses


def compile_kernels(senses: Senses) -> None:
    robot, source = senses.robot, senses.health[-1].name
    senses.on_velocity(0.0, np.zeros(robot.axes))
    senses.on_scan(0.0, source, Scan(0.0, senses.frames.base, 0.0, 0.1, 0.0, 9.0, np.ones(8)))
    senses.on_points(0.0, [[1.0, 0.0]])
    robot.braking_at(senses.motion.latest)
    robot.begin(0.0, senses.motion.latest, 0.1)
    command, _ = robot.limit(np.zeros(robot.axes))
    robot.is_permitted(command, command)
    robot.obstruction(command, last_resort=False)
    robot.linearise(command, may_steer=True)
    robot.corrected(command, np.zeros(len(robot.linearisation.gradients)))
    robot.record(0.0, robot.ramp(command))
    robot.stop_paths(command)
    senses.forget()
