"""The kind of model that OCULAR calibrates, and its score."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from ocular_safety.arrays import Floats
from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError


class LinearGaussian:
    """next state ~ N(transition @ state + control @ action + offset, noise)."""

    def __init__(
        self,
        transition: ArrayLike,
        control: ArrayLike,
        noise: ArrayLike,
        offset: ArrayLike | None = None,
    ) -> None:
        self.control = finite_array("the control matrix", control, (None, None))
        self.state_size, self.action_size = self.control.shape
        square = (self.state_size, self.state_size)
        self.transition = finite_array("the transition matrix", transition, square)
        self.noise = finite_array("the noise covariance", noise, square)
        self.offset = finite_array(
            "the offset", np.zeros(self.state_size) if offset is None else offset, square[:1]
        )
        if np.abs(self.noise - self.noise.T).max() > 1e-6 * np.abs(self.noise).max():
            raise InputError("the noise covariance must be symmetric")
        try:
            self._whitening = np.linalg.inv(np.linalg.cholesky(self.noise))
        except np.linalg.LinAlgError as error:
            raise InputError("the noise covariance must be positive definite") from error

    def means(self, states: Floats, actions: Floats) -> Floats:
        """The expected next state for each row."""
        return states @ self.transition.T + actions @ self.control.T + self.offset

    def scores(self, states: Floats, actions: Floats, next_states: Floats) -> Floats:
        """The Mahalanobis distance of each next state from its prediction."""
        errors = next_states - self.means(states, actions)
        distances: Floats = np.linalg.norm(errors @ self._whitening.T, axis=1)
        return distances

    def region_radius(self, risk: float) -> float:
        """The Mahalanobis distance within which a Gaussian state lies with probability 1 - risk."""
        return float(np.sqrt(chdtri(self.state_size, risk)))


def double_integrator(
    period: float, position_noise: float, velocity_noise: float
) -> LinearGaussian:
    """A point in the plane: state (x, y, vx, vy), action (ax, ay), noise as standard deviations."""
    return LinearGaussian(
        transition=np.kron([[1.0, period], [0.0, 1.0]], np.eye(2)),
        control=np.kron([[period**2 / 2], [period]], np.eye(2)),
        noise=np.diag(np.repeat([position_noise, velocity_noise], 2) ** 2),
    )
