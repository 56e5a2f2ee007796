"""Fits the learned residual of `network`: its shared part, its representation and its noise."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from ocular_safety.arrays import Floats
from ocular_safety.training.model.drives import Transitions
from ocular_safety.training.model.network import CARRIERS, FEATURES, RANK, Features, commanded_noise
from ocular_safety.training.model.representation import Moments, fit_head, learn_basis
from ocular_safety.training.model.step import PhysicsStep

_CORRELATED = 10.0  # samples that hold as much as one independent sample does
_LEAST_NOISE = 1e-3  # m/s or rad/s
_OUTLYING = 2.0  # deviations, beyond which a sample counts for less
_SIZE = FEATURES * (1 + 3 * CARRIERS)  # the weakening's weights, and then each axis'
_WEIGHT_STD = np.where(np.arange(_SIZE) < FEATURES, 0.015, 0.05)  # before any data
_RIDGE = np.diag(_CORRELATED / _WEIGHT_STD**2)


@dataclass(frozen=True)
class Residual:
    weakening: Floats
    weights: Floats
    noise: Floats
    learned: Floats  # [task][rank]


class _Regression:
    """What one member's physics leaves unexplained, as a linear function of the weights."""

    def __init__(self, data: Transitions, physics: tuple[Floats, ...], features: Features) -> None:
        coasting, push, gap = physics
        self.features, self.gate = features(data.velocity, data.command)
        self.target = data.following - coasting - push
        carriers = np.stack([data.command, push, gap], axis=2) * self.gate[..., None]
        carriers = np.concatenate([((self.gate - 1.0) * push)[..., None], carriers], axis=2)
        # [axis][sample][the weakening's inputs, and then the axis' own]
        self._inputs = np.einsum("nac,nf->ancf", carriers, self.features).reshape(3, len(push), -1)
        own = FEATURES + np.arange(3 * CARRIERS * FEATURES).reshape(3, -1)
        self._columns = np.hstack([np.tile(np.arange(FEATURES), (3, 1)), own])

    def moments(self, target: Floats, weight: Floats) -> Moments:
        inputs, outputs = np.zeros((_SIZE, _SIZE)), np.zeros((1, _SIZE))
        rows = np.flatnonzero(weight.any(axis=1))
        for axis, columns in enumerate(self._columns):
            root = np.sqrt(weight[rows, axis])
            weighted = self._inputs[axis, rows] * root[:, None]
            inputs[np.ix_(columns, columns)] += weighted.T @ weighted
            outputs[0, columns] += (target[rows, axis] * root) @ weighted
        return Moments(inputs, outputs)

    def solve(self, target: Floats, weight: Floats, anchor: Floats) -> Floats:
        moments = self.moments(target, weight)
        return np.linalg.solve(moments.inputs + _RIDGE, moments.outputs[0] + _RIDGE @ anchor)

    def predict(self, weights: Floats) -> Floats:
        return np.asarray((self._inputs @ weights[self._columns, None])[..., 0].T)


def fit_residual(
    data: Transitions,
    numbers: Floats,
    nominal: PhysicsStep,
    members: PhysicsStep,
    features: Features,
) -> Residual:
    given = data.velocity, data.command, numbers[data.task]
    fit = _Regression(data, nominal(*given), features)
    errors = fit.target
    for _ in range(2):
        noise = _fit_noise(fit.features, errors, fit.gate)
        scale = commanded_noise(fit.features, noise)
        weight = 1.0 / (scale * np.maximum(scale, np.abs(errors) / _OUTLYING))
        errors = fit.target - fit.predict(fit.solve(fit.target, weight, np.zeros(_SIZE)))
    basis, learned = _fit_representation(fit, data, errors, weight, len(numbers))
    by_task = sum(fit.predict(row) * learned[data.task, k, None] for k, row in enumerate(basis))

    # Members differ in their physics, in the blocks that they stress, and in the weights that
    # they hold to where there is no data. So they agree only where the data leaves no choice.
    random, heads = np.random.default_rng(0), []
    anchors = random.normal(0.0, _WEIGHT_STD, (members.members // 2, _SIZE))
    physics = np.array(members(*given))
    for member, anchor in enumerate([*anchors, *-anchors]):
        own = _Regression(data, tuple(physics[..., 3 * member : 3 * member + 3]), features)
        stress = random.exponential(size=data.block.max() + 1)[data.block, None]
        heads.append([own.solve(own.target - by_task, weight * stress, anchor), *basis])
    # [member][constant or learned number][weakening or carrier of an axis][feature]
    stacked = np.reshape(heads, (members.members, 1 + RANK, -1, FEATURES))
    by_axis = stacked[:, :, 1:].reshape(members.members, 1 + RANK, 3, CARRIERS, FEATURES)
    return Residual(
        weakening=stacked[:, :, 0].reshape(members.members, -1).T,
        weights=by_axis.transpose(3, 1, 4, 0, 2).reshape(CARRIERS, -1, 3 * members.members),
        noise=_fit_noise(fit.features, errors - by_task, fit.gate),
        learned=learned,
    )


def _fit_noise(features: Floats, errors: Floats, gate: Floats) -> Floats:
    """Gamma regression of the errors' sizes, scaled to give the std of normal errors."""
    sizes = np.abs(errors) * np.sqrt(np.pi / 2.0) + _LEAST_NOISE
    weights = np.zeros((FEATURES + 1, 3))
    weights[[0, -1]] = np.log([sizes.mean(axis=0), np.quantile(sizes, 0.99, axis=0)])
    ridge = block_diag(1e-3, _CORRELATED * np.eye(FEATURES - 1))
    inverse = np.linalg.inv((features * gate).T @ features + ridge)
    for _ in range(20):
        excess = np.minimum(sizes / commanded_noise(features, weights) - 1.0, 3.0)
        weights[:-1] += 0.7 * inverse @ ((features * gate).T @ excess - ridge @ weights[:-1])
    return weights


def _fit_representation(
    fit: _Regression, data: Transitions, errors: Floats, weight: Floats, count: int
) -> tuple[Floats, Floats]:
    """The basis, and each task's numbers on it, scaled to a mean square of 1."""
    basis, learned, rank = np.zeros((RANK, _SIZE)), np.zeros((count, RANK)), min(RANK, count - 1)
    if rank == 0:
        return basis, learned
    half = np.random.default_rng(0).permutation(data.block.max() + 1)[data.block] % 2
    ridge = Moments(_RIDGE, np.zeros((1, _SIZE)))
    tasks = [
        [
            fit.moments(errors, weight * ((data.task == task) & (half == batch))[:, None]) + ridge
            for batch in range(2)
        ]
        for task in range(count)
    ]
    whole = [first + second for first, second in tasks]
    alone = np.array([np.linalg.solve(task.inputs, task.outputs[0]) for task in whole])
    found = learn_basis(tasks, np.linalg.svd(alone, full_matrices=False)[2][:rank])
    heads = np.vstack([fit_head(found, task) for task in whole])
    scale = np.sqrt(np.square(heads).mean(axis=0)) + 1e-12
    basis[:rank], learned[:, :rank] = found * scale[:, None], heads / scale
    return basis, learned
