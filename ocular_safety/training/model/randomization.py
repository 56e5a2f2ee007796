"""Domain randomization: simulated robots and floors, drawn from a fit's confidence ellipsoid."""

import numpy as np

from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.simulation.world import Body
from ocular_safety.training.model.fit import FittedModel
from ocular_safety.training.model.physics import split
from ocular_safety.training.model.response import LAG, LATENCY

# N m at each of four wheels of 0.07 m for 1 m/s²: 22 kg, and 16.3 kg more for the wheels' inertia.
_TORQUE = 38.3 * 0.07 / 4.0
_LEAST_DELAY, _MOST_FRICTION = 0.01, 2.0  # that the simulator takes


def draw_bodies(
    fitted: FittedModel, task: int, random: np.random.Generator, count: int
) -> list[tuple[Body, float]]:
    """Each is a `World.body`, and a `Patch.friction`, that answer as the fitted task may.

    A load shows only as force over mass, so it is planted as weaker motors. A friction that the
    driving has not shown is the one that the model relies on.
    """
    bodies, is_seen = [], fitted.physics.is_limit_seen[task]
    for draw in fitted.physics.ellipsoid.draw(random, count):
        shared, tasks = split(np.exp(draw))
        grip = tasks[task, GRIP] if is_seen[GRIP] else np.exp(fitted.numbers[task, GRIP])
        motors = tasks[task, [DRIVE, BRAKE]].min()
        body = Body(
            motor_lag=shared[LAG],
            command_delay=max(shared[LATENCY], _LEAST_DELAY),
            motor_torque=_TORQUE * motors if motors < grip else Body().motor_torque,
        )
        bodies.append((body, min(float(grip) / GRAVITY, _MOST_FRICTION)))
    return bodies
