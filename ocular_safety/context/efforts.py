"""Finds the moments at which the robot shows what its floor and its motors can do."""

import math
from collections import deque
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.context.slip import Sample

_WINDOW, _LONG_WINDOW = 0.095, 0.3  # s: enough to judge by, and enough to average over
_LEAST_SAMPLES = 3
_LEAST_FORCE = 0.3  # m/s²; less is cruising, or a robot that is stuck
_SLIP, _SLIP_SHARE = 0.1, 0.03  # m/s, and of the speed: a tyre that grips creeps this much
_CLEAR_SLIP = 0.4  # m/s
_SKEW = 0.03  # s between the clocks of the wheels and the IMU
_SCRUB = 0.7  # of the corners' speed in a turn, which skid steering loses by design
_ALIGNED = 0.7  # cosine between the slip and the friction that opposes it
_SHORTFALL = 0.15  # m/s between the wheels and a command that has reached them
_STRAIGHT = 0.15  # m/s at the corners
_PAUSE = 0.3  # s between two manoeuvres
_PUSH = 2.0  # m/s² that widen the slip, as friction never does
_AFTER_PUSH = 0.15  # s
_NO_COMMAND = np.full(3, np.nan)
_CAUTION = 0.03  # of a measured force
_PEAKY = 0.08  # of a peak, which overstates the mean


@dataclass(slots=True)
class Effort:
    """A force for each kilogram, m/s². At a limit, no more was to be had."""

    stamp: float
    manoeuvre: int
    force: float
    error: float
    is_limit: bool
    speed: float = 0.0  # of the wheels, ahead; a motor's effort has this and the command
    command: float = 0.0

    @property
    def least(self) -> float:
        return max(self.force - self.error, self.force / 2.0)

    @property
    def most(self) -> float:
        return self.force + self.error


class EffortFinder:
    def __init__(self, radius: float, latency: float) -> None:
        self._radius, self._latency = radius, latency
        self._samples: deque[Sample] = deque(maxlen=128)
        self._commands: deque[tuple[float, Floats]] = deque(maxlen=256)
        self._manoeuvre, self._sign, self._peak = 0, 0.0, 0.0
        self._active_at = self.pushed_at = -math.inf

    def on_command(self, stamp: float, velocity: Floats) -> None:
        self._commands.append((stamp, velocity))

    def command_at(self, time: float) -> Floats:
        sent = (velocity for stamp, velocity in reversed(self._commands) if stamp <= time)
        return next(sent, _NO_COMMAND)

    def add(self, sample: Sample) -> tuple[Effort | None, Effort | None]:
        """What the latest moments show of the floor, and of the motors."""
        if self._samples and not 0.0 < sample.stamp - self._samples[-1].stamp <= _LONG_WINDOW:
            self._samples.clear()
        self._samples.append(sample)
        slip = sample.slip or 0j
        if abs(slip) > _SLIP and (sample.force * slip.conjugate()).real < -_PUSH * abs(slip):
            self.pushed_at = sample.stamp
        window = self._last(_WINDOW)
        if not window or 0.0 <= window[0].stamp - self.pushed_at + _WINDOW < _WINDOW + _AFTER_PUSH:
            return None, None
        change = (sample.wheels - window[0].wheels) / (sample.stamp - window[0].stamp)
        if max(abs(change), abs(sample.force)) < _LEAST_FORCE:
            return None, None
        leading = change.real if sample.slip is None else sample.force.real
        if sample.stamp - self._active_at > _PAUSE or leading * self._sign < -_LEAST_FORCE:
            self._manoeuvre, self._peak = self._manoeuvre + 1, 0.0
            self._sign = math.copysign(1.0, leading)
        self._active_at = sample.stamp
        return self._floor_effort(window, change), self._motor_effort(window, change.real)

    def _last(self, duration: float) -> list[Sample]:
        """The fewest samples that span `duration`; none if there are too few."""
        found: list[Sample] = []
        for sample in reversed(self._samples):
            found.append(sample)
            if len(found) >= _LEAST_SAMPLES and found[0].stamp - sample.stamp >= duration:
                return found[::-1]
        return []

    def _scrub(self, sample: Sample) -> float:
        """The slip of each wheel that comes from turning, m/s."""
        return self._radius * (_SCRUB * abs(sample.turn) + abs(sample.wheels_turn - sample.turn))

    def _is_slipping(self, sample: Sample) -> bool:
        if sample.slip is None:
            return False
        creep = _SLIP + _SLIP_SHARE * abs(sample.wheels) + _SKEW * abs(sample.force)
        return abs(sample.slip) > creep + self._scrub(sample)

    def _slips_throughout(self, window: list[Sample]) -> bool:
        """And one way: where a spin turns into a skid, the forces cancel."""
        way = (window[-1].slip or 0j).conjugate()
        return all(
            self._is_slipping(each) and ((each.slip or 0j) * way).real > 0.0 for each in window
        )

    def _floor_effort(self, window: list[Sample], change: complex) -> Effort | None:
        last, slip = window[-1], window[-1].slip
        if slip is None:
            return None
        is_sliding = self._slips_throughout(window)
        if is_sliding and (longer := self._last(_LONG_WINDOW)):
            window = longer if self._slips_throughout(longer) else window
        forces = [sample.force for sample in window[1:]]
        mean, sizes = sum(forces) / len(forces), list(map(abs, forces))
        force = abs(mean) if is_sliding else min(median(sizes), abs(mean))
        doubt = 2.0 * math.dist(sizes, [fmean(sizes)] * len(sizes)) / len(sizes)  # standard errors
        if is_sliding:
            # The IMU's drift leaves a small slip that stands; a real one is large, or grows.
            is_sure = last.is_measured or abs(change) > force + _LEAST_FORCE
            is_clear = abs(slip) > _CLEAR_SLIP or (is_sure and force > 2.0 * _LEAST_FORCE)
            is_aligned = (mean * slip.conjugate()).real > _ALIGNED * abs(mean * slip)
            speed = max(abs(last.wheels), abs(last.wheels - slip))
            if not (is_clear and is_aligned and speed > _CLEAR_SLIP):
                return None
            # Friction also goes into scrubbing round a turn, and into changing it.
            force *= math.hypot(1.0, self._scrub(last) / abs(slip))
            spin_up = abs(last.turn - window[0].turn) / (last.stamp - window[0].stamp)
            doubt += self._radius * spin_up
        elif not self._is_slipping(last):
            force = min(force, abs(change))
        if force < _LEAST_FORCE:
            return None
        return Effort(last.stamp, self._manoeuvre, force, _CAUTION * force + doubt, is_sliding)

    def _motor_effort(self, window: list[Sample], change: float) -> Effort | None:
        last = window[-1]
        is_turning = self._scrub(last) > _STRAIGHT
        if is_turning or abs(change) < _LEAST_FORCE or any(map(self._is_slipping, window)):
            return None
        # The tail of a motor's lag is no limit, so only a manoeuvre's best counts.
        felt = abs(sum(sample.force for sample in window[1:])) / (len(window) - 1)
        self._peak = max(self._peak, abs(change) if last.slip is None else min(abs(change), felt))
        commands = [float(self.command_at(sample.stamp - self._latency)[0]) for sample in window]
        is_limit = all(
            (command - sample.wheels.real) * math.copysign(1.0, change) > _SHORTFALL
            for command, sample in zip(commands, window, strict=True)
        )
        force, speed = self._peak, last.wheels.real
        return Effort(
            last.stamp, self._manoeuvre, force, _PEAKY * force, is_limit, speed, commands[-1]
        )
