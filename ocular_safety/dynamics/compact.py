"""Reduces a dynamics model to a few numbers for each stop, by simulating that stop."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Manifest
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.records.knowledge import CompactModel

_AT_REST = 0.005  # of the starting speed
_LONGEST_STOP = 60.0  # s
# Errors that no model of the velocity holds. They dominate short stops.
_TIMING = 0.005  # s
_POSITION = 0.003  # m or rad
_SPEED = 0.01  # m/s or rad/s, in the measured speed that a stop starts from
_MOST_REMEMBERED = 512  # rows of one model
_remembered: WeakKeyDictionary[DynamicsModel, dict[tuple[Any, ...], Floats]] = WeakKeyDictionary()


def speed_grid(manifest: Manifest) -> Floats:
    top = np.array(manifest.robot.max_velocity)
    # An axis that cannot be driven can still slide, at most as fast as the first.
    top[top == 0.0] = top[0]
    speeds: Floats = np.arange(1, manifest.speed_count + 1)[:, None] / manifest.speed_count * top
    return speeds


def compact(model: DynamicsModel, manifest: Manifest, encodings: Floats) -> CompactModel:
    """Simulates only the rows that this model has not met lately."""
    speeds, known = speed_grid(manifest), _remembered.setdefault(model, {})
    setting = manifest.step, manifest.latency, speeds.tobytes()
    keys = [(*setting, row[model.ignored_features :].tobytes()) for row in encodings.astype("f4")]
    if missing := {key: row for row, key in enumerate(keys) if key not in known}:
        parts = _simulate(model, manifest, encodings[list(missing.values())])
        known.update(zip(missing, parts, strict=True))
    rows = np.array([known[key] for key in keys]).reshape(len(keys), 4, *speeds.shape)
    for key in dict.fromkeys(keys):
        known[key] = known.pop(key)
    for key in list(known)[:-_MOST_REMEMBERED]:
        del known[key]
    return CompactModel(speeds, *np.ascontiguousarray(rows.swapaxes(0, 1)))


def _simulate(model: DynamicsModel, manifest: Manifest, encodings: Floats) -> Floats:
    """Braking is the hardest that the stop shows, and the lag makes up the rest of its length."""
    speeds = speed_grid(manifest)
    axes = speeds.shape[1]
    shape = len(encodings), *speeds.shape
    start = np.broadcast_to(speeds, shape).ravel()
    is_own = np.tile(np.eye(axes, dtype=bool), (len(start) // axes, 1))
    context = np.repeat(encodings, speeds.size, axis=0).astype(np.float32)
    velocity = (is_own * start[:, None]).astype(np.float32)
    zero, rest = np.zeros_like(velocity), _AT_REST * start
    history = [velocity[is_own]]
    stds: list[Floats] = []
    while not (history[-1] <= rest).all():
        if len(stds) * manifest.step > _LONGEST_STOP or not np.isfinite(velocity).all():
            raise InputError("the dynamics model gives no finite stop for a zero command")
        velocity, std = model.predict(velocity, zero, context)
        history.append(velocity[is_own])
        stds.append(std)

    speed = np.array(history, dtype=float)
    is_moving = speed[:-1] > rest
    braking = -np.diff(speed, axis=0).min(axis=0) / manifest.step
    length = ((speed[:-1] + speed[1:]) * is_moving).sum(axis=0) * manifest.step / 2.0
    lag = manifest.latency + np.maximum(length - start**2 / (2.0 * braking), 0.0) / start
    length = start * lag + start**2 / (2.0 * braking)
    # A floor that is off stays off for the whole stop, so its errors add up in full.
    errors = (np.cumsum(np.abs(stds), axis=0) * is_moving[..., None]).sum(axis=0) * manifest.step
    measuring = np.hypot(_POSITION, _SPEED * (lag + start / braking))
    along = np.hypot(errors[is_own], np.hypot(_TIMING * start, measuring))
    across = np.hypot(np.where(is_own, 0.0, errors).max(axis=1), measuring)
    for axis in manifest.declared_axes:
        braking[axis::axes], lag[axis::axes] = manifest.robot.braking[axis], manifest.latency
    parts = braking, lag, along / length, across / length
    if not np.isfinite(parts).all():
        raise InputError("the dynamics model gives a value that is not finite")
    return np.stack([part.reshape(shape) for part in parts], axis=1)
