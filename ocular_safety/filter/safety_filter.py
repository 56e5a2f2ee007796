"""The filter itself. Time is an argument, so it runs the same in a node, a replay or a loop."""

import math
import os

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.filter.gate import Gate
from ocular_safety.filter.knowledge import Knowledge
from ocular_safety.filter.qp import CorrectionSolver
from ocular_safety.filter.supervisor import Supervisor
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.decisions import Action, Decision, Mode
from ocular_safety.robots.kind import Robot
from ocular_safety.sensing.senses import Senses
from ocular_safety.sensing.warm_up import compile_kernels

LEAST_HOLD = 0.03  # s that an output stands at least: the timer's period and its jitter
_LONGEST_HOLD = 1.0  # s; a longer interval is a pause, not the caller's period
_CLOCK_JITTER = 0.05  # s


class SafetyFilter:
    """Passes a command if the robot could still stop in time, and else the nearest that could.

    Sensors other than bare points go to `senses`, and the slow nodes' messages to `knowledge`.
    """

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.senses = Senses(parameters)
        self.robot: Robot = self.senses.robot
        self.knowledge = Knowledge(parameters, self.senses)
        self.supervisor = Supervisor(parameters, self.senses.health)
        self.solver = CorrectionSolver(self.robot.linearisation)
        self._gate = Gate(self.robot)
        self.last: Decision | None = None
        self._now = self._commanded_at = self._checked_at = -math.inf
        self._hold = LEAST_HOLD
        compile_kernels(self.senses)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], namespace: str = "") -> "SafetyFilter":
        return cls(load_parameters(path, namespace))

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
        entry an axis. `points` are the obstacles, as rows of x, y in the base frame. Leave out
        what has not been measured anew. `stamp` is when the command was made, if earlier.
        """
        now = self._start_check(time)
        wanted = np.array(command, dtype=float)
        if wanted.shape != (self.robot.axes,):
            raise InputError(
                f"command needs {self.robot.axes} numbers, not the shape {wanted.shape}"
            )
        if velocity is not None:
            self.senses.on_velocity(now, velocity)
        if points is not None:
            self.senses.on_points(now, points)
        size = sum(map(abs, wanted.tolist()))
        self._commanded_at = now
        if refusal := self.supervisor.refusal(now, now if stamp is None else stamp, size):
            return self._send(now, wanted, np.zeros_like(wanted), "stop", refusal)
        if size == 0.0:
            return self._send(now, wanted, wanted.copy(), "pass", "", self.supervisor.fault(now))
        if fault := self._begin(now):
            return self._send(now, wanted, np.zeros_like(wanted), "stop", fault, fault)
        limited, limit = self.robot.limit(wanted)
        if objection := self._gate.objection(limited, wanted):
            return self._correct(now, wanted, limited, objection, may_steer=True)
        return self._send(now, wanted, limited, "limit" if limit else "pass", limit)

    def recheck(self, time: float) -> Decision | None:
        """Between commands: a stricter answer to the latest one, or None if its answer stands."""
        now = self._start_check(time)
        last, parameters = self.last, self.parameters
        if last is None:
            return None
        silence = now - self._commanded_at - parameters.command_timeout
        if silence > 0.0:
            # However late this call comes, a moving robot gets its zero.
            if silence > parameters.stop_pub_timeout and not last.output.any():
                self.last = None
                return None
            zero = np.zeros_like(last.output)
            cause = "no command within command_timeout"
            return self._send(now, last.command, zero, "stop", cause, self.supervisor.fault(now))
        if not last.output.any():
            return None
        if fault := self._begin(now):
            return self._send(now, last.command, np.zeros_like(last.output), "stop", fault, fault)
        if objection := self._gate.objection(last.output, last.command):
            return self._correct(now, last.command, last.output, objection, may_steer=False)
        return None

    def status(self, time: float) -> Decision:
        """The decision that stands, or an idle one if no command does."""
        if self.last is not None:
            return self.last
        zero = np.zeros(self.robot.axes)
        return Decision(time, zero, zero, "idle", "", *self._mode(self.supervisor.fault(time)))

    def envelope(self) -> Floats:
        """[pose][axis] from the robot: out and back along each way to stop from the last output."""
        if self.last is None or self._begin(self._now):
            return np.zeros((1, self.robot.axes))
        paths = self.robot.stop_paths(self.last.output)
        return np.concatenate([part for path in paths for part in (path, path[-2::-1])])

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

    def reset(self) -> None:
        """Starts afresh, as for a new episode. Sensor mounts are kept."""
        self._forget()
        self.last = None
        self._now = self._checked_at = -math.inf

    def _forget(self) -> None:
        self.senses.forget()
        self.knowledge.forget()

    def _begin(self, now: float) -> str:
        if fault := self.supervisor.fault(now):
            return fault
        self.robot.begin(now, self.senses.motion.latest, self._hold)
        return ""

    def _start_check(self, time: float) -> float:
        """The next check is taken to come as late as this one did."""
        now = self.advance(time)
        interval, self._checked_at = now - self._checked_at, now
        self._hold = interval if LEAST_HOLD < interval <= _LONGEST_HOLD else LEAST_HOLD
        return now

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
                return self._send(now, command, candidate, "correct", objection)
        output = self._gate.fall_back(command)
        return self._send(now, command, output, "brake" if output.any() else "stop", objection)

    def _send(
        self,
        now: float,
        command: Floats,
        output: Floats,
        action: Action,
        cause: str,
        fault: str = "",
    ) -> Decision:
        self.robot.record(now, output)
        self.last = Decision(now, command, output, action, cause, *self._mode(fault))
        return self.last

    def _mode(self, fault: str) -> tuple[Mode, str]:
        return ("fault", fault) if fault else self.knowledge.mode(self.robot.doubt)
