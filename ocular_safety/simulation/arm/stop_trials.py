"""Abrupt stops of a simulated arm, from random poses and velocities."""

from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.robots.arm.body import Body
from ocular_safety.simulation.arm.scenes import Scene, clear_pose
from ocular_safety.simulation.arm.simulator import TICK, ArmSimulator
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.lockstep import Lockstep

STOPS_A_TRIAL = 5
_WEIGHING, _RUN_UP = 0.35, 0.3  # s
_ROOM = 0.35  # s of travel that a stop has before a joint's limit
_LONGEST_STOP, _RESTING = 3.0, 0.08  # s


def stop_trial(parameters: ArmParameters, seed: int) -> list[tuple[float, str, Any]]:
    """What a bag would hold, for one payload. The arm is put in place between stops."""
    random, body, ports = np.random.default_rng(seed), body_of(parameters), ArmPorts(parameters)
    payload = min(random.uniform(-0.15, 1.05), 1.0) * parameters.robot.max_payload
    simulator = ArmSimulator(parameters, Scene(body.limits[0], payload, np.zeros((0, 2, 3))), seed)
    loop, traffic, states = (
        Lockstep([simulator]),
        list[tuple[float, str, Any]](),
        ports.joint_states,
    )
    loop.listen(states, lambda now, state: traffic.append((now, states.topic, state)))

    def command(velocity: Floats) -> None:
        traffic.append((loop.now, ports.command_out.topic, ports.command(loop.now, velocity)))
        loop.publish(ports.command_out, traffic[-1][2])

    for _ in range(STOPS_A_TRIAL):
        velocity, position = _draw(body, np.array(parameters.robot.max_velocity), random)
        simulator.physics.place(position - _RUN_UP * velocity)
        loop.run_until(loop.now + _WEIGHING)
        command(velocity)
        loop.run_until(loop.now + _RUN_UP)
        command(np.zeros_like(velocity))
        ends_at = loop.now + _LONGEST_STOP
        while loop.now < ends_at and np.abs(simulator.physics.state[1]).max() > 5e-3:
            loop.run_until(loop.now + TICK)
        loop.run_until(loop.now + _RESTING)
    simulator.close(loop.now)
    return traffic


def _draw(body: Body, top: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """A velocity, at top speed on some joint every other time, and a pose with room for it."""
    shares, (low, high) = random.uniform(-1.0, 1.0, len(top)), body.limits
    velocity = top * shares / np.abs(shares).max() * min(random.uniform(0.3, 1.7), 1.0)
    while True:
        position = clear_pose(body, random)
        ends = position + np.outer([-_RUN_UP, _ROOM], velocity)
        if ((low < ends) & (ends < high)).all():
            return velocity, position
