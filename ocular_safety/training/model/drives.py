"""The driving that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers, interpolated
from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError

_APART = 10.0  # s between two drives on a timeline
_BLOCK = 5.0  # s; errors farther apart than this are taken as independent


@dataclass(frozen=True)
class Drive:
    """One continuous piece of driving on one task: a floor with a load, counted from 0."""

    task: int
    stamps: Floats  # s
    velocity: Floats  # [stamp][axis], of the body
    command_stamps: Floats
    commands: Floats  # each holds until the next; before the first, zero does
    wheels: Floats | None = None  # [stamp][axis]: the velocity that the encoders report


@dataclass(frozen=True)
class Transitions:
    velocity: Floats
    command: Floats  # the mean of what reached the motors during the step
    following: Floats
    task: Integers
    block: Integers


class Timeline:
    """All drives laid end to end, so that one array operation serves them all."""

    def __init__(self, drives: Sequence[Drive]) -> None:
        drives = [drive for drive in drives if len(drive.stamps) > 1]
        if not drives:
            raise InputError("there is no driving to fit a model to")
        pieces, start = [], 0.0
        for drive in drives:
            pieces.append(_shifted(drive, start))
            start = pieces[-1][0][-1] + _APART
        self.stamps, self.velocity, self.wheels, self.command_stamps, self.commands = (
            np.concatenate(part) for part in zip(*pieces, strict=True)
        )
        sizes = np.array([len(drive.stamps) for drive in drives])
        self.task = np.repeat([drive.task for drive in drives], sizes)
        self.task_count = int(self.task.max()) + 1
        # For each sample, the first and last stamp of its drive.
        self.begins = np.repeat(self.stamps[sizes.cumsum() - sizes], sizes)
        self.ends = np.repeat(self.stamps[sizes.cumsum() - 1], sizes)
        self.block = np.searchsorted(self.every(_BLOCK), np.arange(len(self.stamps)), "right") - 1

    def every(self, duration: float, restarts: Floats | tuple[()] = ()) -> Integers:
        """The samples that cut each drive into parts of this duration, anew at each restart."""
        origins = np.union1d(self.begins, restarts)
        origin = origins[np.searchsorted(origins, self.stamps, "right") - 1]
        part = origin + duration * np.floor((self.stamps - origin) / duration + 1e-6)
        return np.flatnonzero(np.diff(part, prepend=-np.inf))

    def velocity_at(self, times: Floats) -> Floats:
        return interpolated(times, self.stamps, self.velocity)

    def mean_command(self, times: Floats, duration: float) -> Floats:
        held = self.commands[:-1] * np.diff(self.command_stamps)[:, None]
        total = np.vstack([np.zeros(3), held.cumsum(axis=0)])
        before, after = (
            interpolated(at, self.command_stamps, total) for at in (times, times + duration)
        )
        return ((after - before) / duration).round(6)

    def transitions(self, step: float, latency: float, most: int) -> Transitions:
        """Steps in which anything moves or should, at most `most` of each task."""
        first = np.flatnonzero(self.stamps + step <= self.ends + 1e-6)
        command = self.mean_command(self.stamps[first] - latency, step)
        is_active = command.any(axis=1) | (np.abs(self.velocity[first]).max(axis=1) > 0.05)
        random = np.random.default_rng(0)
        by_task = (is_active & (self.task[first] == task) for task in range(self.task_count))
        drawn = [random.permutation(np.flatnonzero(is_own))[:most] for is_own in by_task]
        kept = np.sort(np.concatenate(drawn))
        first = first[kept]
        following = self.velocity_at(self.stamps[first] + step)
        return Transitions(
            self.velocity[first], command[kept], following, self.task[first], self.block[first]
        )


def _shifted(drive: Drive, start: float) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    stamps = finite_array("a drive's stamps", drive.stamps, (None,))
    shape = len(stamps), 3
    velocity = finite_array("a drive's velocity", drive.velocity, shape)
    wheels = np.full(shape, np.nan)
    if drive.wheels is not None:
        wheels = finite_array("a drive's wheel velocity", drive.wheels, shape)
    sent = np.asarray(drive.command_stamps, float) - stamps[0]
    stamps = stamps - stamps[0]
    if drive.task < 0 or (np.diff(stamps) <= 0.0).any() or not (np.diff(sent) >= 0.0).all():
        raise InputError("a drive needs a task from 0 up, and stamps that increase")
    if np.shape(drive.commands) != (len(sent), 3):
        raise InputError("a drive needs a command of three axes for each command stamp")
    early, late = np.searchsorted(sent, [-_APART / 2.0, stamps[-1]], "right")
    held = drive.commands[early - 1] if early else np.zeros(3)
    commands = np.vstack([held, drive.commands[early:late], np.zeros(3)])
    sent = np.concatenate([[-_APART / 2.0], sent[early:late], [stamps[-1] + 1.0]])
    commands = finite_array("a drive's commands", commands, (None, 3))
    return stamps + start, velocity, wheels, sent + start, commands
