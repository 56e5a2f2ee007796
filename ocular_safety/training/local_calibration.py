"""OCULAR's offline half: calibrates a linear Gaussian model from recorded transitions."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.checks import check_probability, finite_array
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.linear_gaussian import LinearGaussian
from ocular_safety.conformal.local_calibration import LocalCalibration, tree_features
from ocular_safety.conformal.novelty import fit_novelty
from ocular_safety.conformal.threshold import leaf_thresholds, samples_needed
from ocular_safety.errors import InputError
from ocular_safety.training.partition import fit_partition
from ocular_safety.training.vision.encoder import train_encoder


@dataclass(frozen=True)
class CalibrationSettings:
    risk: float = 0.1  # the share of next states that may fall outside their region
    min_leaf_samples: int = 100
    pruning: float = 5.0  # see `fit_partition`
    norms: bool = True  # the tree also sees the lengths of velocity and action
    false_alarm: float | None = 0.01  # of the novelty detector; None turns it off
    latent_size: int = 8
    training_steps: int = 600
    seed: int = 0

    def __post_init__(self) -> None:
        check_probability("risk", self.risk)
        if self.min_leaf_samples < 1 or not 0 <= self.pruning < math.inf:
            raise InputError("min_leaf_samples must be positive, and pruning zero or more")


def calibrate(
    model: LinearGaussian,
    states: ArrayLike,
    actions: ArrayLike,
    next_states: ArrayLike,
    *,
    velocities: ArrayLike,
    action_features: ArrayLike | None = None,
    observations: ArrayLike | None = None,
    observation_rows: ArrayLike | None = None,
    settings: CalibrationSettings | None = None,
) -> LocalCalibration:
    """Fits encoder and tree on a random half of the transitions, and thresholds on the other.

    `velocities` is the part of each state that the error may depend on. If queries will give
    actions in another frame than the model's, `action_features` holds these actions in that frame.
    `observations` are footprints (n, classes, H, W), for which an encoder is trained, or features
    (n, k). Where transitions share observations, `observation_rows` gives each one's, and those
    that share one stay in the same half.
    """
    settings = settings or CalibrationSettings()
    states = finite_array("states", states, (None, model.state_size))
    count = len(states)
    actions = finite_array("actions", actions, (count, model.action_size))
    next_states = finite_array("next_states", next_states, states.shape)
    velocities = finite_array("velocities", velocities, (count, None))
    shown = actions if action_features is None else action_features
    shown = finite_array("action_features", shown, actions.shape)
    if count < (needed := 2 * samples_needed(settings.risk) + 2):
        raise InputError(f"a risk of {settings.risk} needs {needed} transitions, not {count}")
    seen = _checked_observations(np.empty((count, 0)) if observations is None else observations)
    rows = _checked_rows(observation_rows, count, len(seen))

    fitting = np.random.default_rng(settings.seed).permutation(len(seen)) < len(seen) // 2
    for_tree = fitting[rows]
    if for_tree.all() or not for_tree.any():
        raise InputError("the transitions share too few observations to be split in two")
    encoder, encodings = None, seen
    if seen.ndim > 2:
        encoder = Encoder(
            train_encoder(
                seen[fitting], settings.latent_size, settings.training_steps, settings.seed
            )
        )
        encodings = encoder.encode(seen)
    novelty = None
    if settings.false_alarm is not None and encodings.size:
        novelty = fit_novelty(encodings[fitting], encodings[~fitting], settings.false_alarm)

    features = tree_features(encodings[rows], velocities, shown, settings.norms)
    scores = model.scores(states, actions, next_states)
    # Leaves that would usually get too few samples for a threshold are not worth making.
    leaf_samples = max(settings.min_leaf_samples, 2 * samples_needed(settings.risk))
    partition = fit_partition(features[for_tree], scores[for_tree], leaf_samples, settings.pruning)
    leaves = partition.leaves(features[~for_tree])
    thresholds = leaf_thresholds(scores[~for_tree], leaves, partition.leaf_count, settings.risk)
    if np.isinf(thresholds).all():
        raise InputError(f"no leaf has enough transitions for a risk of {settings.risk}")
    return LocalCalibration(
        model=model,
        risk=settings.risk,
        partition=partition,
        thresholds=thresholds,
        velocity_size=velocities.shape[1],
        encoding_size=encodings.shape[1],
        norms=settings.norms,
        encoder=encoder,
        novelty=novelty,
    )


def _checked_observations(observations: ArrayLike) -> Floats:
    try:
        axes = np.ndim(observations)
    except ValueError as error:
        raise InputError("observations must all have one shape") from error
    if axes not in (2, 4):
        raise InputError("observations must be features (n, k) or footprints (n, classes, H, W)")
    precision = np.float32 if axes == 4 else np.float64
    return finite_array("observations", observations, (None,) * axes, precision)


def _checked_rows(rows: ArrayLike | None, count: int, observation_count: int) -> Integers:
    if rows is None:
        if observation_count != count:
            raise InputError(f"there are {observation_count} observations for {count} transitions")
        return np.arange(count)
    numbers = finite_array("observation_rows", rows, (count,))
    if not np.isin(numbers, np.arange(observation_count)).all():
        raise InputError(f"observation_rows must be whole numbers below {observation_count}")
    return numbers.astype(np.intp)
