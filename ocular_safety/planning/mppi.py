"""Model predictive path integral control over calibrated Gaussians."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.conformal.checks import finite_array
from ocular_safety.conformal.linear_gaussian import LinearGaussian
from ocular_safety.errors import InputError
from ocular_safety.jit import kernel

# States (n, state size) and actions (n, action size) to the factor on each step's covariance.
Scales = Callable[[Floats, Floats], Floats]
# Means (horizon, samples, state size) and their covariances to one cost for each sample.
Cost = Callable[[Floats, Floats], Floats]
# The same means and each step's scale (horizon, samples) to one cost for each sample.
ScaleCost = Callable[[Floats, Floats], Floats]

_STEPS_PER_KNOT = 6


@dataclass(frozen=True)
class MppiSettings:
    max_action: float  # of the action's length
    samples: int = 1000
    horizon: int = 20  # steps
    exploration: float = 0.4  # the standard deviation of sampled actions, over `max_action`
    temperature: float = 0.01  # in units of the cost
    uncertainty_weight: float = 0.3  # the cost of the mean, over the horizon, of log(scale)
    # As published, a step's scale multiplies the whole covariance, and so compounds.
    # Otherwise it multiplies only the noise that the step adds.
    compound: bool = True

    def __post_init__(self) -> None:
        for name in ("max_action", "samples", "horizon", "exploration", "temperature"):
            if not 0 < getattr(self, name) < math.inf:
                raise InputError(f"the planner's {name} must be positive")
        if not 0 <= self.uncertainty_weight < math.inf:
            raise InputError("the planner's uncertainty_weight must be zero or more")


@dataclass(frozen=True)
class Plan:
    """Actions (horizon, action size), of which the first is to be taken, and the mean states."""

    actions: Floats
    states: Floats


class MppiPlanner:
    """Keeps its last plan as the start of the next, so call `step` once for each model step."""

    def __init__(self, model: LinearGaussian, settings: MppiSettings, seed: int = 0) -> None:
        self._model, self._settings = model, settings
        self._random = np.random.default_rng(seed)
        # Noise is drawn at a few knots and interpolated: white noise would barely move the state.
        knots = np.linspace(0, settings.horizon - 1, 2 + settings.horizon // _STEPS_PER_KNOT)
        steps = np.arange(settings.horizon)
        self._from_knots = np.stack([np.interp(steps, knots, k) for k in np.eye(len(knots))], 1)
        self._covariance_transition = np.kron(model.transition, model.transition)
        self._covariances = np.empty((0, 0, 0))
        self.reset()

    def reset(self) -> None:
        """Forgets the last plan."""
        self._actions: Floats = np.zeros((self._settings.horizon, self._model.action_size))

    def step(
        self,
        state: ArrayLike,
        scales: Scales,
        cost: Cost,
        proposals: ArrayLike | None = None,
        scale_cost: ScaleCost | None = None,
    ) -> Plan:
        """Improves the plan from `state`, which is taken as known.

        `proposals` (horizon, n, action size) compete with the samples. Give it plans that must
        never be missed, such as braking. `scale_cost` is added to `cost`.
        """
        start = finite_array("the state", state, (self._model.state_size,))
        actions = self._sample_actions()
        if proposals is not None:
            shape = (len(actions), None, self._model.action_size)
            actions = np.hstack([actions, finite_array("the proposals", proposals, shape)])
        lengths = np.sqrt(np.einsum("tsa,tsa->ts", actions, actions))
        actions /= np.maximum(lengths / self._settings.max_action, 1.0)[..., None]
        states = self._roll_out(start, actions)
        horizon, samples, _ = actions.shape
        rows = horizon * samples
        factors = scales(states[:-1].reshape(rows, -1), actions.reshape(rows, -1))
        factors = finite_array("the scales", factors, (rows,)).reshape(horizon, samples)

        costs = np.asarray(cost(states[1:], self.covariances(factors)))
        if scale_cost is not None:
            costs = costs + scale_cost(states[1:], factors)
        if costs.shape != (samples,) or not np.isfinite(costs.min()):
            raise InputError("the cost must give one number a sample, no NaN, and some finite")
        doubt = np.log(np.maximum(factors, 1.0)).mean(axis=0)
        costs = costs + self._settings.uncertainty_weight * doubt
        weights = np.exp((costs.min() - costs) / self._settings.temperature)
        weights /= weights.sum()
        plan = Plan(actions=weights @ actions, states=weights @ states[1:])
        self._actions = np.concatenate([plan.actions[1:], plan.actions[-1:]])
        return plan

    def covariances(self, scales: Floats) -> Floats:
        """(horizon, samples, state size, state size), given scales (horizon, samples).

        The next call overwrites them: fresh memory for every step would take a third of its time.
        """
        (horizon, samples), size = scales.shape, self._model.state_size
        if self._covariances.shape[::2] != scales.shape:
            self._covariances = np.empty((horizon, size * size, samples))
        transition, noise = self._covariance_transition, self._model.noise.flatten()
        given = np.array(scales, dtype=float, order="C")
        _propagate(transition, noise, given, self._settings.compound, self._covariances)
        return self._covariances.transpose(0, 2, 1).reshape(horizon, samples, size, size)

    def _sample_actions(self) -> Floats:
        settings, size = self._settings, self._model.action_size
        knots = self._random.standard_normal((self._from_knots.shape[1], settings.samples, size))
        # Some samples refine the last plan, the first repeats it, and others look far from it.
        knots *= np.linspace(0, 2 * settings.exploration, settings.samples)[:, None]
        noise = np.tensordot(self._from_knots, settings.max_action * knots, axes=1)
        actions: Floats = np.repeat(self._actions[:, None], settings.samples, axis=1) + noise
        return actions

    def _roll_out(self, start: Floats, actions: Floats) -> Floats:
        states = np.empty((len(actions) + 1, actions.shape[1], len(start)))
        states[0] = start
        np.matmul(actions, np.ascontiguousarray(self._model.control.T), out=states[1:])
        offsets = np.tile(self._model.offset, (actions.shape[1], 1))
        transition = np.ascontiguousarray(self._model.transition.T)
        for step in range(len(actions)):
            states[step + 1] += states[step] @ transition + offsets
        return states


@kernel
def _propagate(
    transition: Floats, noise: Floats, scales: Floats, compound: bool, covariances: Floats
) -> None:
    """Into [step][entry][sample], so that the inner loops vectorise."""
    horizon, entries, samples = covariances.shape
    for step in range(horizon):
        scale = scales[step]
        for entry in range(entries):
            current = covariances[step, entry]
            for sample in range(samples):
                current[sample] = noise[entry] * (1.0 if compound else scale[sample])
            for other in range(entries if step else 0):
                weight, previous = transition[entry, other], covariances[step - 1, other]
                for sample in range(samples if weight else 0):
                    current[sample] += weight * previous[sample]
            for sample in range(samples if compound else 0):
                current[sample] *= scale[sample]
