"""The filter itself. Time is an argument, so it runs the same in a node, a replay or a loop."""

import math
import os
import pkgutil
from collections.abc import Callable
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.filter import probing
from ocular_safety.filter.answers import HELD, Answers
from ocular_safety.filter.gate import Gate
from ocular_safety.filter.knowledge import Knowledge
from ocular_safety.filter.qp import CorrectionSolver
from ocular_safety.filter.supervisor import Supervisor
from ocular_safety.parameters.files import load_any_parameters
from ocular_safety.parameters.kinds import kind_of
from ocular_safety.parameters.live import check_live_change
from ocular_safety.records.decisions import Action, Decision
from ocular_safety.robots.kind import Robot
from ocular_safety.sensing.kind import KindParameters, KindSenses

LEAST_HOLD = 0.03  # s that an output stands at least: the timer's period and its jitter
_LONGEST_HOLD = 1.0  # s; a longer interval is a pause, not the caller's period
_CLOCK_JITTER = 0.05  # s


class SafetyFilter(Generic[KindParameters, KindSenses]):
    """Passes a command if the robot could still stop in time, and else the nearest that could.

    Sensors other than bare points go to `senses`, and the slow nodes' messages to `knowledge`.
    While `is_held`, the answer is zero.
    """

    def __init__(self, parameters: KindParameters) -> None:
        self.parameters, self.is_held, self._is_docking = parameters, False, False
        kind = kind_of(parameters)
        self.senses: KindSenses = pkgutil.resolve_name(kind.senses)(parameters)
        self.robot: Robot = self.senses.robot
        self.knowledge = Knowledge(parameters, self.senses)
        self.supervisor = Supervisor(self.senses.health)
        self.solver = CorrectionSolver(self.robot.linearisation)
        self._gate = Gate(self.robot)
        is_probing = parameters.adaptation.probing
        self._probe = probing.Probe(parameters.robot.braking[0]) if is_probing else None
        self._answers = Answers(self.robot, self.supervisor, self.knowledge)
        self._answers.configure(parameters)
        self._now = self._commanded_at = self._checked_at = -math.inf
        self._hold = LEAST_HOLD
        if kind.warm_up:
            pkgutil.resolve_name(kind.warm_up)(self.senses)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], namespace: str = "") -> "AnyFilter":
        parameters: Any = load_any_parameters(path, namespace)
        return cls(parameters)

    @property
    def last(self) -> Decision | None:
        """The decision that stands; None once the filter has fallen silent."""
        return self._answers.last

    def step(
        self,
        time: float,
        command: ArrayLike,
        velocity: ArrayLike | None = None,
        points: ArrayLike | None = None,
        *,
        stamp: float | None = None,
    ) -> Decision:
        """Answers one command.

        `time` is in seconds on any steady clock. `command` and the measured `velocity` have one
        entry an axis. An arm's `velocity` is a pair: its joints' positions, and their velocities.
        `points` are the obstacles in the base frame, as rows of x, y and for an arm z. Leave out
        what has not been measured anew. `stamp` is when the command was made, if earlier.
        """
        now, robot, answers = self._start_check(time), self.robot, self._answers
        wanted = np.array(command, dtype=float)
        if wanted.shape != (robot.axes,):
            raise InputError(f"command needs {robot.axes} numbers, not the shape {wanted.shape}")
        if velocity is not None:
            self.senses.on_velocity(now, velocity)
        if points is not None:
            self.senses.on_points(now, points)
        size, age = sum(map(abs, wanted.tolist())), 0.0 if stamp is None else now - stamp
        self._commanded_at = now
        if refusal := self.supervisor.refusal(size, age, self.parameters.command_timeout):
            return answers.halt(now, wanted, "stop", HELD if self.is_held else refusal)
        if size == 0.0:
            return answers.halt(now, wanted, "pass", "")
        if reason := self._begin(now):
            return answers.halt(now, wanted, "stop", reason)
        scale, zone = robot.zone(wanted)
        if scale == 0.0:
            return answers.checked(now, wanted, np.zeros_like(wanted), "stop", f"zone {zone}", zone)
        if self._probe and self._probe.is_tapping(
            now, answers.last, self.knowledge.dynamics, self._meets_obstacle_within
        ):
            return answers.checked(now, wanted, np.zeros_like(wanted), "probe", probing.CAUSE)
        limited, limit = robot.limit(wanted, scale)
        if objection := self._gate.objection(limited, wanted):
            return self._correct(now, wanted, limited, objection, may_steer=True)
        cause = f"zone {zone}" if zone else limit
        return answers.checked(now, wanted, limited, "limit" if cause else "pass", cause, zone)

    def refuse(self, time: float, cause: str) -> Decision:
        """Answers a command that could not be read."""
        self._commanded_at = now = self._start_check(time)
        return self._answers.halt(now, np.full(self.robot.axes, math.nan), "stop", cause)

    def recheck(self, time: float) -> Decision | None:
        """Between commands: a stricter answer to the latest one, or None if its answer stands."""
        now, answers, parameters = self._start_check(time), self._answers, self.parameters
        last, silence = answers.last, now - self._commanded_at - parameters.command_timeout
        if last is None:
            return None
        if answers.bypass and (parameters.shadow or not self.is_held or silence > 0.0):
            answers.last = None if silence > 0.0 else last
            return None
        if silence > 0.0:
            # However late this call comes, a moving robot gets its zero.
            if silence > parameters.stop_pub_timeout and not last.output.any():
                answers.last = None
                return None
            return answers.halt(now, last.command, "stop", "no command within command_timeout")
        if not last.output.any():
            return None
        if reason := self._begin(now):
            return answers.halt(now, last.command, "stop", reason)
        scale, zone = self.robot.zone(last.output)
        if scale == 0.0:
            zero = np.zeros_like(last.output)
            return answers.checked(now, last.command, zero, "stop", f"zone {zone}", zone)
        if objection := self._gate.objection(last.output, last.command):
            return self._correct(now, last.command, last.output, objection, may_steer=False)
        return None

    def status(self, time: float) -> Decision:
        """The decision that stands, or an idle one if no command does."""
        cause = HELD if self.is_held else ""
        return self.last or self._answers.zero(time, np.zeros(self.robot.axes), "idle", cause)

    def envelope(self) -> Floats:
        """[pose][axis] from the robot: out and back along each way to stop from the last output."""
        if self.last is None or self._begin(self._now):
            return np.zeros((1, self.robot.axes))
        paths = self.robot.stop_paths(self.last.output)
        return np.concatenate([part for path in paths for part in (path, path[-2::-1])])

    def dock(self, is_docking: bool) -> None:
        """Switches between `margin` and `docking_margin`."""
        if is_docking != self._is_docking:
            self._is_docking = is_docking
            self.robot.configure(self.parameters, is_docking)

    def reconfigure(self, parameters: KindParameters) -> None:
        """Applies all changes, or none if one of them needs a restart."""
        check_live_change(self.parameters, parameters)
        self.robot.configure(parameters, self._is_docking)  # which may refuse them too
        self.parameters = parameters
        self.senses.configure(parameters)
        self.knowledge.configure(parameters, self._now)
        self._answers.configure(parameters)

    def advance(self, time: float) -> float:
        """Moves to `time`. A clock that jumps back voids all that was sensed and commanded."""
        now = float(time)
        if not math.isfinite(now):
            raise InputError(f"time needs a finite number of seconds, not {now}")
        if now < self._now - _CLOCK_JITTER:
            self._forget()
            self._commanded_at = now - self.parameters.command_timeout - 1e-6
        elif now < self._now:
            return self._now
        self._now = now
        self.knowledge.expire(now)
        return now

    def in_time(self, handler: Callable[[float, Any], None]) -> Callable[[float, Any], None]:
        """For an input's handler: a jump of the clock must void the old data before the new."""
        return lambda now, record: handler(self.advance(now), record)

    def reset(self) -> None:
        """Starts afresh, as for a new episode. Fixed sensor mounts are kept."""
        self._forget()
        self._answers.last = None
        self._now = self._checked_at = -math.inf

    def _forget(self) -> None:
        self.senses.forget()
        self.knowledge.forget()

    def _start_check(self, time: float) -> float:
        """The next check is taken to come as late as this one did."""
        now = self.advance(time)
        interval, self._checked_at = now - self._checked_at, now
        self._hold = interval if LEAST_HOLD < interval <= _LONGEST_HOLD else LEAST_HOLD
        return now

    def _begin(self, now: float) -> str:
        """Why the robot may not move at all; empty if it may."""
        if reason := HELD if self.is_held else self.supervisor.fault(now):
            return reason
        self.robot.begin(now, self.senses.motion.latest, self._hold)
        return ""

    def _meets_obstacle_within(self, seconds: float, velocity: Floats) -> bool:
        self.robot.begin(self._now, self.senses.motion.latest, seconds)
        obstruction = self.robot.obstruction(velocity, last_resort=False)
        self.robot.begin(self._now, self.senses.motion.latest, self._hold)
        return bool(obstruction)

    def _correct(
        self, now: float, command: Floats, refused: Floats, objection: str, may_steer: bool
    ) -> Decision:
        robot, candidate = self.robot, refused
        # Steering can meet what no row foresaw, so a second round only slows its result down.
        for steers in (may_steer, False):
            correction = self.solver.solve() if robot.linearise(candidate, steers) else None
            if correction is None:
                break
            candidate = robot.corrected(candidate, correction)
            if not self._gate.objection(candidate, command):
                action: Action = "correct" if any(candidate.tolist()) else "stop"
                return self._answers.checked(now, command, candidate, action, objection)
        ramp = self._gate.fall_back(command)
        return self._answers.checked(
            now, command, ramp, "brake" if ramp.any() else "stop", objection
        )


AnyFilter = SafetyFilter[Any, Any]
