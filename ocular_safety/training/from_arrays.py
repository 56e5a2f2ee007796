"""A calibrated filter from arrays and, if wanted, a NumPy function."""

import os
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.calibration.recorder import mean_velocity
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.logs.log import Log
from ocular_safety.logs.true_motion import integrated_poses
from ocular_safety.parameters.catalogue import flatten
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.parameters.validation import validate, wheeled_only
from ocular_safety.training.pipeline import Options, calibrate_logs

Step = Callable[[Floats, Floats], Floats | tuple[Floats, Floats]]

_STEPS = 0.005, 0.3  # s between samples; a longer gap breaks a stop's measurement
_BEFORE = 0.5  # s
_RELATIVE_STD = 0.1  # of each step's change. It only shapes the error; the stops set its size.


class NumpyModel(DynamicsModel):
    def __init__(self, function: Step) -> None:
        self._function, self.ignored_features = function, 0

    def predict(self, velocity: Floats, command: Floats, context: Floats) -> tuple[Floats, Floats]:
        answer = self._function(np.array(velocity, float), np.array(command, float))
        following = np.asarray(answer[0] if isinstance(answer, tuple) else answer, float)
        std = np.asarray(answer[1], float) if isinstance(answer, tuple) else None
        if following.shape != velocity.shape or (std is not None and std.shape != velocity.shape):
            shapes = f"{following.shape}" + ("" if std is None else f" and {std.shape}")
            raise InputError(f"dynamics answers a batch of {velocity.shape} with {shapes}")
        return following, _RELATIVE_STD * np.abs(following - velocity) if std is None else std


def calibrated_filter(
    parameters: Parameters | Mapping[str, Any] | str | os.PathLike[str],
    time: ArrayLike,
    command: ArrayLike,
    *,
    velocity: ArrayLike | None = None,
    pose: ArrayLike | None = None,
    dynamics: Step | None = None,
    confidence: float = 0.0,
) -> SafetyFilter:
    """A filter that relies on the stops in this driving, on all ground and for good.

    `command` is what the robot was sent at each `time`, and `velocity` or `pose` how it truly
    moved; each has rows of three. A time that jumps back starts a new episode. `dynamics` takes
    batches of velocity and command, and gives the velocity one sample later, with or without its
    standard deviation. Without it, the built-in model is fitted.
    """
    if isinstance(parameters, Mapping):
        parameters = validate(flatten(dict(parameters)))
    elif isinstance(parameters, StackParameters):
        parameters = wheeled_only(parameters)
    else:
        parameters = load_parameters(parameters)
    if not 0.0 <= confidence < 1.0:
        raise InputError(f"confidence needs a number from 0 to below 1, not {confidence}")
    logs, step = _logs(time, command, velocity, pose)
    options = Options(confidence=confidence)
    if dynamics is not None:
        options = Options(confidence=confidence, model=NumpyModel(dynamics), step=step)
    findings = calibrate_logs(logs, parameters, options)
    findings.check()
    for line in findings.advice:
        warnings.warn(line, stacklevel=2)

    safety = SafetyFilter(parameters)
    thresholds = Thresholds(findings.bundle, parameters.risk, parameters.risk_measure)
    safety.knowledge.pin(findings.dynamics, thresholds.calibration(0.0), 0)
    return safety


def _logs(
    time: ArrayLike, command: ArrayLike, velocity: ArrayLike | None, pose: ArrayLike | None
) -> tuple[list[Log], float]:
    """One for each episode, and the usual time between two samples."""
    if (velocity is None) == (pose is None):
        raise InputError("the true motion is needed as either velocity or pose")
    times = _numbers("time", time, None)
    commands = _numbers("command", command, len(times))
    name, given = ("velocity", velocity) if pose is None else ("pose", pose)
    motions, intervals = _numbers(name, given, len(times)), np.diff(times)
    step = round(float(np.median(intervals)), 9)
    if not _STEPS[0] <= step <= _STEPS[1]:
        raise InputError(f"time needs seconds, {_STEPS[0]} to {_STEPS[1]} apart, not {step:g}")
    logs = []
    for rows in np.split(np.arange(len(times)), 1 + np.flatnonzero(intervals <= 0.0)):
        poses = integrated_poses(times[rows], motions[rows]) if pose is None else motions[rows]
        sent, reference = (np.column_stack([times[rows], each]) for each in (commands[rows], poses))
        if len(rows) > 1:
            # An episode that starts in motion was not under a zero command before it.
            first = mean_velocity(tuple(poses[0]), tuple(poses[1]), intervals[rows[0]])
            sent = np.vstack([(times[rows[0]] - _BEFORE, *first), sent])
        logs.append(Log("the arrays", sent, reference=reference))
    return logs, step


def _numbers(name: str, values: Any, rows: int | None) -> Floats:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} needs an array of numbers") from None
    if rows is None and (array.ndim != 1 or len(array) < 2):
        raise InputError(f"{name} needs a number for each sample, not the shape {array.shape}")
    if rows is not None and array.shape != (rows, 3):
        raise InputError(f"{name} needs the shape {(rows, 3)}, not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} is not finite in row {np.argwhere(~np.isfinite(array))[0, 0]}")
    return array
