"""One step of the physics, from the velocity alone, for all members of the ensemble at once.

    next = coasting + share * (driven - coasting)
    share = min(1, grip * step / |driven - coasting|)

`coasting` is the velocity with no force, seen from the turned body; `driven` is where lag and
motor limit bring the wheels. For a zero command neither holds more energy than the velocity, so
no mixture of the two does. Sliding takes grip from the turn, which has a share of its own.

Arrays are [batch][member and axis], and columns are picked by matrix products: ONNX Runtime is
fastest so, and `tracing` needs nothing else.
"""

import numpy as np
from scipy.linalg import block_diag

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, NAMES, SPEED_GAIN, TURN_GAIN
from ocular_safety.training.model.response import HALF_TRACK, LAG, TURNING_ARM

_NO_MOTOR = 10.0  # added to the logarithm of a limit: sideways, only grip holds such a base


def pick(*numbers: int) -> Floats:
    """The matrix that takes these from a row of numbers."""
    return np.eye(len(NAMES))[:, numbers]


class PhysicsStep:
    def __init__(self, shared: Floats, offsets: Floats, step: float, has_sides: bool) -> None:
        """Each member has a row of `shared` values, and one of `offsets` to the numbers."""
        self.members, self._step, self._offsets = len(shared), step, offsets
        self.tile = np.tile(np.eye(3), self.members)
        self._closing = np.repeat(1.0 - np.exp(-step / shared[:, LAG]), 3)
        motors = [
            np.array([[1, 0, 1], [0, 1, 0], [-arm, 0, arm]]) if has_sides else np.diag([1, 1, arm])
            for arm in shared[:, HALF_TRACK]
        ]
        self._to_motors = block_diag(*motors)
        self._from_motors = np.linalg.inv(self._to_motors)
        self._unpowered = np.array([0.0, _NO_MOTOR * has_sides, 0.0]) @ self.tile
        self._lengths = block_diag(
            *([[1, 1, 1], [1, 1, 1], [0, 0, arm**2]] for arm in shared[:, TURNING_ARM])
        )

    def __call__(
        self, velocity: Floats, command: Floats, numbers: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Coasting, what the floor adds to it, and how far the velocity is from its target."""

        def value(*axes: int, shift: Floats | float = 0.0) -> Floats:
            offsets = (self._offsets @ pick(*axes)).ravel() + shift
            return np.exp(numbers @ (pick(*axes) @ self.tile) + offsets)

        angle = velocity @ np.outer([0.0, 0.0, self._step], [1.0, 1.0, 0.0])
        aside = velocity @ np.array([[0, -1, 0], [1, 0, 0], [0, 0, 0]])
        coasting = (np.cos(angle) * velocity + np.sin(angle) * aside) @ self.tile

        per_step = np.log(self._step)
        gain = value(SPEED_GAIN, SPEED_GAIN, TURN_GAIN)
        body = velocity @ self.tile
        wheels = body / gain
        gap = command @ self.tile - wheels
        wanted = gap @ (self._closing[:, None] * self._to_motors)
        drive, brake = (value(*[k] * 3, shift=per_step + self._unpowered) for k in (DRIVE, BRAKE))
        is_slowing = np.maximum(np.sign(wanted * (wheels @ -self._to_motors)), 0.0)
        limit = drive + is_slowing * (brake - drive)
        change = np.maximum(np.minimum(wanted, limit), -limit) @ self._from_motors
        pull = body + gain * change - coasting
        size = np.sqrt((pull * pull) @ self._lengths)
        grip = value(GRIP, GRIP, GRIP, shift=per_step)
        return coasting, pull * grip / np.maximum(size, grip), gain * gap
