"""The study's robot: a double integrator whose model is exact, except on slippery floor.

There it travels (1 + slip) times as far as predicted, and gets (1 - slip) of its acceleration.
The paper's values are not public, so all of these are stand-ins.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.linear_gaussian import double_integrator

PERIOD = 0.05  # s
MAX_SPEED = 1.0  # m/s
MAX_ACCELERATION = 1.0  # m/s^2
RISK = 0.1
# Fitted so that the bare model covers the published 56.7 % of transitions on slippery floor.
SLIP = 0.298

MODEL = double_integrator(PERIOD, position_noise=0.0075, velocity_noise=0.0075)


def true_means(states: Floats, actions: Floats, slips: Floats) -> Floats:
    """The expected next state of each row, with `slips` zero on ordinary floor."""
    means = MODEL.means(states, (1 - slips[:, None]) * actions)
    means[:, :2] += slips[:, None] * PERIOD * states[:, 2:]
    return means


def add_noise(means: Floats, random: np.random.Generator) -> Floats:
    noisy: Floats = random.normal(means, np.sqrt(np.diag(MODEL.noise)))
    return noisy
