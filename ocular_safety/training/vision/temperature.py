"""Temperature scaling: the T for which softmax(logits / T) has the least cross-entropy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ocular_safety.arrays import Floats, Integers
from ocular_safety.context.camera import resampled
from ocular_safety.context.segmentation import Segmenter
from ocular_safety.errors import InputError
from ocular_safety.logs.labelled_images import read_colours, read_labels
from ocular_safety.progress import Progress
from ocular_safety.sensing.ground_projection import UNKNOWN_LABEL

_BOUNDS = 0.01, 100.0  # those of camera.temperature
_MOST_PIXELS = 200_000  # drawn evenly from the images, to bound the memory
_BINS = 15


@dataclass(frozen=True)
class TemperatureFit:
    """The calibration error is the mean gap between confidence and accuracy, over bins."""

    temperature: float
    pixels: int
    accuracy: float
    calibration_error_before: float
    calibration_error_after: float
    cross_entropy_before: float
    cross_entropy_after: float


def labelled_logits(
    segmenter: Segmenter, pairs: Sequence[tuple[Path, Path]], progress: Progress
) -> tuple[Floats, Integers]:
    """Logits [pixel][class] and labels, from files of images and their labels."""
    random, share = np.random.default_rng(0), max(_MOST_PIXELS // len(pairs), 1)
    all_logits, all_labels = [], []
    for image, truth in progress(pairs, "Labelling", len(pairs)):
        logits = segmenter.logits(read_colours(image))
        labels = resampled(read_labels(truth), *logits.shape[1:]).ravel()
        labelled = np.flatnonzero(labels != UNKNOWN_LABEL)
        if not np.isin(labels[labelled], range(len(logits))).all():
            raise InputError(
                f"{truth} needs labels from 0 to {len(logits) - 1}, or {UNKNOWN_LABEL} for none"
            )
        if not np.isfinite(logits).all():
            raise InputError(f"the segmentation model's logits for {image} are not finite")
        chosen = random.permutation(labelled)[:share]
        all_logits.append(logits.reshape(len(logits), -1).T[chosen])
        all_labels.append(labels[chosen])
    return np.concatenate(all_logits), np.concatenate(all_labels)


def fit_temperature(logits: Floats, labels: Integers) -> TemperatureFit:
    if not len(labels):
        raise InputError("no pixel has a label")
    is_right = logits.argmax(axis=1) == labels
    if is_right.all():
        raise InputError("the model makes no mistake on these images: give it held-out ones")

    def cross_entropy(temperature: float) -> float:
        chances = log_softmax(logits / temperature, axis=1)
        return -float(chances[np.arange(len(labels)), labels].mean(dtype=float))

    def calibration_error(temperature: float) -> float:
        confidence = np.exp(log_softmax(logits / temperature, axis=1).max(axis=1))
        gaps = np.bincount(
            (confidence * _BINS).astype(int).clip(max=_BINS - 1), confidence - is_right
        )
        return float(np.abs(gaps).sum() / len(labels))

    best = minimize_scalar(
        lambda power: cross_entropy(math.exp(power)), bounds=np.log(_BOUNDS), method="bounded"
    )
    temperature = math.exp(best.x)
    return TemperatureFit(
        temperature,
        len(labels),
        float(is_right.mean()),
        calibration_error(1.0),
        calibration_error(temperature),
        cross_entropy(1.0),
        cross_entropy(temperature),
    )
