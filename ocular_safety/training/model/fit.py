"""Fits the built-in dynamics model to driving."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.model import IGNORED_FEATURES, INPUTS, OUTPUTS
from ocular_safety.dynamics.numbers import (
    BRAKE,
    DRIFT,
    GRIP,
    LEARNED,
    NAMES,
    PHYSICAL,
    SPEED_GAIN,
    SPREAD,
    Estimate,
)
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.prior import Prior
from ocular_safety.training.model.drives import Drive, Timeline
from ocular_safety.training.model.estimates import shared_estimates, task_estimates
from ocular_safety.training.model.network import Features, Network
from ocular_safety.training.model.physics import TASK_BOUNDS, Physics, fit_physics, split
from ocular_safety.training.model.residual import fit_residual
from ocular_safety.training.model.response import GIVE, LATENCY
from ocular_safety.training.model.step import PhysicsStep
from ocular_safety.training.model.stop_scales import (
    LEAST_STOPS,
    SCALE_BOUNDS,
    abrupt_stops,
    stop_scales,
)
from ocular_safety.training.model.tracing import trace

_MEMBERS = 6
_MOST_STEPS = 30_000  # over all tasks
_LEARNED_BOUND = 4.0  # the tasks that were seen have a mean square of 1
_LEAST_STD = np.array([0.15, 0.15, 0.15, 0.02, 0.05, 0.0, 0.0, 0.0, 0.0])
_FORGETTING = 0.1  # 1/m
_MOST_OFFSET = 0.3  # of a member's logarithms; beyond it the members' mean would be biased


@dataclass(frozen=True)
class Errors:
    """Root mean squares over single steps, for each axis: m/s, m/s, rad/s."""

    physics: Floats  # what the physics alone leaves
    model: Floats  # what is left with the learned residual
    noise: Floats  # what the model expects to be left
    ignorance: Floats  # how far its members disagree


@dataclass(frozen=True)
class FittedModel:
    step: float
    latency: float  # s until the body answers; `shared` has that of the wheels
    numbers: Floats  # [task][number]: the tail of a context
    prior: Prior
    shared: dict[str, Estimate]
    tasks: list[dict[str, Estimate]]
    physics: Physics
    network: Network

    def to_onnx(self, leading_features: int) -> bytes:
        """For a context of `leading_features` that it ignores, followed by a floor's numbers."""
        tail = np.eye(leading_features + len(NAMES))[:, leading_features:]

        def predict(velocity: Floats, command: Floats, context: Floats) -> tuple[Floats, Floats]:
            following, noise, ignorance = self.network.parts(velocity, command, context @ tail)
            return following, np.sqrt(noise + ignorance)

        inputs = dict(zip(INPUTS, (3, 3, len(tail)), strict=True))
        metadata = {IGNORED_FEATURES: str(leading_features)}
        return trace(predict, inputs, dict.fromkeys(OUTPUTS, 3), metadata)

    def errors(self, drives: Sequence[Drive]) -> Errors:
        data = Timeline(drives).transitions(self.step, self.latency, _MOST_STEPS // len(self.tasks))
        given = data.velocity, data.command, self.numbers[data.task]
        coasting, push, _ = self.network.physics(*given)
        physics = (coasting + push).reshape(len(push), -1, 3).mean(axis=1)
        following, noise, ignorance = self.network.parts(*given)
        squares = (physics - data.following) ** 2, (following - data.following) ** 2
        return Errors(*(np.sqrt(part.mean(axis=0)) for part in (*squares, noise, ignorance)))


def fit_model(drives: Sequence[Drive], robot: RobotParameters, step: float) -> FittedModel:
    timeline = Timeline(drives)
    physics, has_sides = fit_physics(timeline, robot), robot.kind == "differential"
    shared, own = split(physics.ellipsoid.centre)
    latency = float(np.exp(shared[[LATENCY, GIVE]]).sum())
    numbers = np.zeros((len(own), len(NAMES)))
    numbers[:, PHYSICAL] = own

    nominal = PhysicsStep(np.exp(shared[None]), np.zeros((1, len(NAMES))), step, has_sides)
    members = _draw_members(physics, step, has_sides)
    data = timeline.transitions(step, latency, _MOST_STEPS // len(own))
    features = Features(np.where(robot.max_velocity, robot.max_velocity, robot.max_velocity[0]))
    residual = fit_residual(data, numbers, nominal, members, features)
    numbers[:, LEARNED] = residual.learned

    # Where neither grip nor brakes were seen at their limit, there is only a lower bound. It may
    # shorten a stop only if abrupt stops back it up.
    stops = abrupt_stops(timeline)
    has_stops = np.array([len(found) >= LEAST_STOPS for found in stops])
    assumed = np.log(np.maximum(physics.hardest * has_stops, robot.braking[0]))
    is_seen = physics.is_limit_seen[:, [GRIP, BRAKE]].any(axis=1)
    numbers[:, GRIP] = np.where(is_seen, own[:, GRIP], assumed)
    braking = np.exp(np.minimum(numbers[:, GRIP], own[:, BRAKE] + own[:, SPEED_GAIN]))
    numbers[:, [SPREAD, DRIFT]] = np.log(stop_scales(stops, robot, latency, braking))
    prior = _prior(numbers)
    network = Network(
        members, features, prior, residual.weakening, residual.weights, residual.noise
    )
    estimates = shared_estimates(physics), task_estimates(physics)
    return FittedModel(step, latency, numbers, prior, *estimates, physics, network)


def _draw_members(physics: Physics, step: float, has_sides: bool) -> PhysicsStep:
    """In opposite pairs. A context names no task, so each number strays as where least sure."""
    ellipsoid = physics.ellipsoid
    draws = ellipsoid.draw(np.random.default_rng(0), _MEMBERS // 2) - ellipsoid.centre
    draws = np.clip(np.vstack([draws, -draws]), -_MOST_OFFSET, _MOST_OFFSET)
    least_sure = split(np.diag(ellipsoid.covariance))[1].argmax(axis=0)
    offsets = np.zeros((_MEMBERS, len(NAMES)))
    offsets[:, PHYSICAL] = [split(draw)[1][least_sure, range(PHYSICAL.stop)] for draw in draws]
    shared = np.exp([split(ellipsoid.centre + draw)[0] for draw in draws])
    return PhysicsStep(shared, offsets, step, has_sides)


def _prior(numbers: Floats) -> Prior:
    """Limits stray by a usual share; gains and learned numbers as far as the tasks differ."""
    bounds = np.empty((2, len(NAMES)))
    bounds[:, PHYSICAL], bounds[:, LEARNED] = TASK_BOUNDS, [[-_LEARNED_BOUND], [_LEARNED_BOUND]]
    bounds[:, [SPREAD, DRIFT]] = np.log(SCALE_BOUNDS)[:, None]
    std, free = _LEAST_STD.copy(), slice(SPEED_GAIN, LEARNED.stop)
    std[free] = np.maximum(std[free], numbers[:, free].std(axis=0))
    low, high = (
        np.minimum(bounds[0], numbers.min(axis=0)),
        np.maximum(bounds[1], numbers.max(axis=0)),
    )
    return Prior(std, low, high, np.full(len(NAMES), _FORGETTING))
