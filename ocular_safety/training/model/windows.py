"""Short pieces of driving, over which the physics is simulated and compared."""

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.training.model.drives import Timeline
from ocular_safety.training.model.response import GIVE, SHARED, respond

_DURATION = 0.6  # s
_MOST = 300  # of each task, so that a long log costs no more than a short one
_MOVING = 0.05  # m/s or rad/s
_STRAIGHT = 0.2  # rad/s
_DOUBTED = 0.2
_JUMP, _LEAD = 0.2, 0.08  # m/s or rad/s in a command, and s before it
_SUSTAINED = 0.15  # s


class Windows:
    def __init__(self, timeline: Timeline, kind: str) -> None:
        self._timeline, self._has_sides = timeline, kind == "differential"
        self._measured = np.hstack([timeline.velocity, timeline.wheels])
        self._windows = _choose(timeline)
        # For each compared sample: its window, and its place on the timeline.
        self.window = np.repeat(
            np.arange(len(self._windows)), np.diff(self._windows[:, :2]).ravel()
        )
        self._samples = np.concatenate([np.arange(a, b) + 1 for a, b, _ in self._windows])
        self.task, self.block = timeline.task[self._samples], timeline.block[self._samples]
        self.firsts = np.unique(self.window, return_index=True)[1]
        self._intervals = np.diff(timeline.stamps)[self._samples - 1, None]
        self._observed = self._measured[self._samples]
        self.is_observed = np.isfinite(self._observed)
        command = timeline.mean_command(timeline.stamps[self._windows[:, 0]] + _LEAD, _DURATION)
        self.trust = _trust(command)[self.window]
        # Sliding sideways follows from the turn, unless the base can drive that way.
        self.trust[:, [1, 4]] *= kind == "omni"

    def errors(self, values: Floats) -> Floats:
        """[sample][body's axes, wheels' axes] for the shared values followed by each task's."""
        line = self._timeline
        shared, tasks = values[: len(SHARED)], values[len(SHARED) :].reshape(line.task_count, -1)
        inputs = line.stamps, self._measured, line.command_stamps, line.commands, self._windows
        predicted = respond(*inputs, shared, tasks, self._has_sides)
        errors = np.where(self.is_observed, predicted - self._observed, 0.0)
        # A velocity that comes from poses is smoothed, which flattens a short skid but keeps its
        # length. So the body's translation is compared by the distance covered.
        moved = errors[:, :2] * self._intervals
        total = moved.cumsum(axis=0)
        total -= (total - moved)[self.firsts][self.window]
        gained = predicted[:, :2] - self._measured[self._windows[self.window, 0], :2]
        errors[:, :2] = (total - shared[GIVE] * gained) / _SUSTAINED
        return errors

    def hardest(self, task: int) -> float:
        """The acceleration that the body is seen to keep up, m/s². Every limit is at least this."""
        line, samples = self._timeline, self._samples[self.task == task]
        later = np.minimum(line.stamps[samples] + _SUSTAINED, line.ends[samples])
        change = line.velocity_at(later) - line.velocity[samples]
        return float(np.quantile(np.hypot(*change.T[:2]), 0.98)) / _SUSTAINED


def _choose(timeline: Timeline) -> Integers:
    """Prefers the windows in which the velocity changes, since cruising tells only of gains."""
    # A window that starts before a jump starts from a steady velocity, which is measured well.
    jumps = timeline.command_stamps[1:][np.abs(np.diff(timeline.commands, axis=0)).max(1) > _JUMP]
    first = timeline.every(_DURATION, jumps[np.diff(jumps, prepend=-np.inf) > _DURATION] - _LEAD)
    last = np.append(first[1:], len(timeline.stamps))
    last = np.minimum(last, np.searchsorted(timeline.stamps, timeline.ends[first]))
    high, low = (extreme.reduceat(timeline.velocity, first) for extreme in (np.maximum, np.minimum))
    is_usable = (last > first) & (np.maximum(high, -low).max(axis=1) > _MOVING)
    weight = _MOVING + (high - low).max(axis=1)
    turn = np.random.default_rng(0).exponential(size=len(first)) / weight
    chosen = []
    for task in range(timeline.task_count):
        own = np.flatnonzero(is_usable & (timeline.task[first] == task))
        if not own.size:
            raise InputError(f"the robot never moves on floor or load number {task + 1}")
        chosen.append(own[np.argsort(turn[own])[:_MOST]])
    return np.column_stack([first, last, timeline.task[first]])[np.sort(np.concatenate(chosen))]


def _trust(command: Floats) -> Floats:
    """[window][body's axes, wheels' axes]: weights that favour what a stop depends on.

    Tyres that scrub in a turn, or creep under a steady pull, are left to the residual.
    """
    is_stop = np.abs(command).max(axis=1) < _MOVING
    straight = np.maximum(1.0 - np.abs(command[:, 2]) / _STRAIGHT, _DOUBTED**2)
    body, turn = straight * np.where(is_stop, 1.0, _DOUBTED), np.full(len(command), _DOUBTED)
    return np.column_stack([body, body, np.ones_like(turn), straight, straight, turn])
