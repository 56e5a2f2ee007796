"""Turns a violation into a log that `calibrate` can fit on.

A wall cuts a stop short, so the run's own log would teach better brakes than there were. The log
holds the same stop in the open: the speed before the impact, on that floor, with that body.
"""

import math
from pathlib import Path

import numpy as np

from ocular_safety.evaluation.drivers.driver import PERIOD
from ocular_safety.evaluation.planar.layouts import FAR
from ocular_safety.evaluation.planar.run import Drive
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.files import write_atomically
from ocular_safety.logs.bag_log import NOT_EXCHANGEABLE
from ocular_safety.logs.drive_log import DriveLog
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command
from ocular_safety.simulation.physics import GRAVITY
from ocular_safety.simulation.simulator import Simulator, localiser
from ocular_safety.simulation.world import World
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import Ports

_LOOK_BACK = 2.0  # s before the impact
_LEAST_SPEED = 0.3  # m/s
_SETTLING, _RESTING, _AT_REST = 2.0, 1.0, 0.005  # s, s, m/s
_WHY = b"falsify searched for this stop: it may train a model, but says nothing of how often.\n"


def export_violation(parameters: Parameters, scenario: Scenario, name: str, folder: Path) -> Path:
    drive = Drive(parameters, scenario, name)
    drive.finish()
    run, physics = drive.referee.run, drive.simulator.physics
    hit_at = run.started_at + run.collided_at
    before = [each for each in run.truth if 0.0 <= hit_at - each.stamp <= _LOOK_BACK]
    speed = max(_LEAST_SPEED, *(math.hypot(*each.velocity[:2]) for each in before))
    friction = min(physics.friction_at(*each.pose[:2]) for each in before)
    patch = scenario.world.patches[[each for _, each in physics.patches].index(friction)]
    done = {"at": 0.0, "duration": 0.0, "push": (0.0, 0.0)}
    world = World(
        patches=[patch.model_copy(update={"box": (-FAR, FAR) * 2, "friction": friction})],
        body=scenario.world.body,
        changes=[
            each.model_copy(update=done) for each in scenario.world.changes if each.at < hit_at
        ],
    )
    # The log also holds the pose, since on open ground no scan can measure a stop.
    reference = localiser(Ports(parameters)).topic
    parameters = parameters.model_copy(update={"reference_odom_topic": reference})
    with DriveLog(folder, patch.looks_like or patch.floor) as log:
        write_atomically(log.path / NOT_EXCHANGEABLE, _WHY)
        simulator = Simulator(parameters, world, scenario.seed)
        loop = Lockstep([simulator, log.listener(parameters)])

        def hold(speed: float, duration: float) -> None:
            for _ in range(math.ceil(duration / PERIOD)):
                loop.run_until(loop.now + PERIOD)
                command = Command(loop.now, np.array([speed, 0.0, 0.0]))
                loop.publish(Ports(parameters).command_out, command)

        top = min(speed, parameters.robot.max_velocity[0])
        hold(0.0, _RESTING)
        hold(top, top / (GRAVITY * friction * simulator.physics.grip) + _SETTLING)
        while simulator.physics.velocity[0] > _AT_REST:
            hold(0.0, PERIOD)
        hold(0.0, _RESTING)
        simulator.close(loop.now)
    return log.path
