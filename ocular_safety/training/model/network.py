"""The whole model: physics, and an ensemble of learned residuals on top of it.

Under a command, each member adds to each axis a weighted sum of three carriers: the command, the
physics' own push, and the gap to the target. Without one, all that it may do is weaken the push,
by at most half and on all axes alike. So whatever is learned, a zero command gains no energy,
brakes no harder than the grip allows, and comes to rest.

The weights are linear in features of the motion, and in those features times a floor's learned
numbers.
"""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.numbers import DRIFT, LEARNED, NAMES, SPREAD
from ocular_safety.records.prior import Prior
from ocular_safety.training.model.step import PhysicsStep, pick

FEATURES, CARRIERS = 16, 3
RANK = LEARNED.stop - LEARNED.start
_COMMANDED = 0.01  # of the top speed, at which a command counts in full
_MOST_WEAKENING = 0.5


class Features:
    """Bounded random functions of sizes, so that mirrored driving is learned only once."""

    def __init__(self, top: Floats) -> None:
        random = np.random.default_rng(0)
        # Of the velocity, the command, and their difference.
        self._weights = random.normal(0.0, 1.0, (3, 3, FEATURES)) / top[:, None]
        self._bias = -np.einsum(
            "iaf,iaf->f", self._weights, random.random((3, 3, FEATURES)) * top[:, None] / 2.0
        )
        self._weights[..., 0], self._bias[0] = 0.0, 10.0  # a constant
        self._gate = 1.0 / (_COMMANDED * top[:, None])

    def __call__(self, velocity: Floats, command: Floats) -> tuple[Floats, Floats]:
        """The features, and how far there is a command at all: [batch][1], from 0 to 1."""
        size, (first, second, third) = np.abs(command), self._weights
        mixed = np.abs(velocity) @ first + size @ second + np.abs(command - velocity) @ third
        return np.tanh(mixed + self._bias), np.minimum(size @ self._gate, 1.0)


@dataclass(frozen=True)
class Network:
    physics: PhysicsStep
    features: Features
    prior: Prior
    # Their rows are the features, and then the features times each learned number.
    weakening: Floats  # [row][member]
    weights: Floats  # [carrier][row][member and axis]
    noise: Floats  # [feature or cap][axis], of the logarithm of the noise under a command

    def parts(self, velocity: Floats, command: Floats, numbers: Floats) -> tuple[Floats, ...]:
        """The next velocity, and the variances that noise and ignorance give it."""
        tile, members = self.physics.tile, self.physics.members
        numbers = np.minimum(np.maximum(numbers, self.prior.low), self.prior.high)
        coasting, push, gap = self.physics(velocity, command, numbers)
        features, gate = self.features(velocity, command)
        learned = np.hstack([np.zeros((len(NAMES), 1)), np.eye(len(NAMES))[:, LEARNED]])
        constant = np.repeat(np.eye(1 + RANK)[0], FEATURES)
        rows = (features @ np.tile(np.eye(FEATURES), 1 + RANK)) * (
            numbers @ np.repeat(learned, FEATURES, axis=1) + constant
        )
        by_command, by_push, by_gap = (rows @ weights for weights in self.weights)
        driving = by_command * (command @ tile) + by_push * push + by_gap * gap
        commanded, mean = gate @ np.ones((1, 3 * members)), tile.T / members
        unweakened, stopping = coasting + push + commanded * driving, (1.0 - commanded) * push
        each = unweakened - (rows @ np.repeat(self.weakening, 3, axis=1)) * stopping
        deviation = each @ (np.eye(3 * members) - mean @ tile)
        # Bounding each member, rather than their mean, would turn their disagreement into a bias.
        weakening = rows @ np.outer(self.weakening.mean(axis=1), np.ones(3))
        weakening = np.minimum(np.maximum(weakening, 0.0), _MOST_WEAKENING)
        following = unweakened @ mean - weakening * (stopping @ mean)

        lost = np.abs(push @ mean)
        along, across = (np.exp(numbers @ pick(k, k, k)) for k in (SPREAD, DRIFT))
        in_stop = along * lost + across * (lost @ np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]))
        noise = in_stop + (gate @ np.ones((1, 3))) * (
            commanded_noise(features, self.noise) - in_stop
        )
        return following, noise * noise, (deviation * deviation) @ mean


def commanded_noise(features: Floats, weights: Floats) -> Floats:
    """The last row of `weights` is a cap, against wild guesses where errors were rare."""
    noise: Floats = np.exp(np.minimum(features @ weights[:-1], weights[-1]))
    return noise
