"""Domain randomization: simulated worlds, drawn from a fit's confidence ellipsoid."""

from collections.abc import Sequence

import numpy as np

from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.simulation.world import World
from ocular_safety.training.model.fit import FittedModel
from ocular_safety.training.model.physics import split
from ocular_safety.training.model.response import LAG, LATENCY

# N m at each of four wheels of 0.07 m for 1 m/s²: 22 kg, and 16.3 kg more for the wheels' inertia.
_TORQUE = 38.3 * 0.07 / 4.0
_LEAST_DELAY, _MOST_FRICTION = 0.01, 2.0  # that the simulator takes


def draw_worlds(
    fitted: FittedModel, floors: Sequence[str], world: World, count: int, seed: int
) -> list[World]:
    """Copies of `world` whose robot and patches answer as the fitted ones may.

    `floors` names the tasks. A load shows only as force over mass, so it is planted as weaker
    motors. A friction that the driving has not shown is the one that the model relies on.
    """
    own = sorted({patch.floor for patch in world.patches})
    if not set(own) & set(floors):
        raise InputError(
            f"the world has {', '.join(own)}, and the logs have {', '.join(floors)}: "
            f"name a log's floor as in {own[0]}=LOG"
        )
    worlds, is_seen = [], fitted.physics.is_limit_seen[:, GRIP]
    for draw in fitted.physics.ellipsoid.draw(np.random.default_rng(seed), count):
        shared, tasks = split(np.exp(draw))
        grip = np.where(is_seen, tasks[:, GRIP], np.exp(fitted.numbers[:, GRIP]))
        motors = tasks[:, [DRIVE, BRAKE]].min(axis=1)
        drawn = world.model_dump()
        drawn["body"]["motor_lag"] = shared[LAG]
        drawn["body"]["command_delay"] = max(shared[LATENCY], _LEAST_DELAY)
        if (is_weak := (motors < grip) & np.isin(floors, own)).any():
            drawn["body"] |= {"motor_torque": _TORQUE * motors[is_weak].min(), "payload": 0.0}
        frictions = dict(zip(floors, np.minimum(grip / GRAVITY, _MOST_FRICTION), strict=True))
        for patch in drawn["patches"]:
            patch["friction"] = frictions.get(patch["floor"], patch["friction"])
        worlds.append(World.model_validate(drawn))
    return worlds
