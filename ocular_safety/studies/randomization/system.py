"""The system x' = A x + B u + w, the experiments on it, and the cost of a gain u = K x.

A model is the 3x6 matrix [A B]. The noise w has unit covariance.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_discrete_are, solve_discrete_lyapunov, solve_triangular
from scipy.stats import chi2

from ocular_safety.arrays import Floats

SIZE = 3  # of the state, and of the input
STATE_COST = 1e-3  # Q is this times the identity, and R is the identity
TRUE_MODEL = np.hstack([1.01 * np.eye(3) + 0.01 * (np.eye(3, k=1) + np.eye(3, k=-1)), np.eye(3)])
RADIUS = float(chi2.ppf(0.5, TRUE_MODEL.size)) ** 0.25  # of the sampled ellipsoid, in σ
_STEPS = 5  # of an experiment


@dataclass(frozen=True)
class Estimate:
    model: Floats
    information: Floats  # the sum of z z' over all steps, z = (x, u); the same for each row

    def sample(self, count: int, random: np.random.Generator, by_volume: bool = False) -> Floats:
        """[count][3][6] from the confidence ellipsoid.

        The radius is drawn evenly, unless `by_volume`, which puts most of them near the surface.
        """
        radii = RADIUS * random.random(count) ** (1.0 / self.model.size if by_volume else 1.0)
        offsets = random.standard_normal((count, self.model.size))
        offsets *= (radii / np.linalg.norm(offsets, axis=1))[:, None]
        root = np.linalg.cholesky(self.information)
        whitening = solve_triangular(root, np.eye(2 * SIZE), lower=True)
        models: Floats = self.model + (offsets.reshape(-1, 2 * SIZE) @ whitening).reshape(
            count, SIZE, -1
        )
        return models


def estimate(experiments: int, random: np.random.Generator) -> Estimate:
    """Least squares over experiments that start at rest, under random inputs."""
    states, before, after = np.zeros((experiments, SIZE)), [], []
    for _ in range(_STEPS):
        before.append(np.hstack([states, random.standard_normal(states.shape)]))
        states = before[-1] @ TRUE_MODEL.T + random.standard_normal(states.shape)
        after.append(states)
    causes, effects = np.vstack(before), np.vstack(after)
    return Estimate(np.linalg.lstsq(causes, effects, rcond=None)[0].T, causes.T @ causes)


def optimal_gain(model: Floats) -> Floats:
    a, b = np.hsplit(model, 2)
    value = solve_discrete_are(a, b, STATE_COST * np.eye(SIZE), np.eye(SIZE))
    gain: Floats = -np.linalg.solve(np.eye(SIZE) + b.T @ value @ b, b.T @ value @ a)
    return gain


def cost(gain: Floats, model: Floats = TRUE_MODEL) -> float:
    """The mean cost of a step; infinite if the gain does not stabilise the model."""
    closed = model @ np.vstack([np.eye(SIZE), gain])
    if not np.isfinite(closed).all() or np.abs(np.linalg.eigvals(closed)).max() >= 1.0:
        return math.inf
    weights = STATE_COST * np.eye(SIZE) + gain.T @ gain
    return float(np.trace(solve_discrete_lyapunov(closed.T, weights)))
