"""Drives a programme's manoeuvres, as a controller in front of the filter."""

import math
from collections.abc import Callable

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.filter_link import FilterLink
from ocular_safety.planning.drive.localiser import Localiser
from ocular_safety.planning.drive.manoeuvres import Outcome, Programme, cornering
from ocular_safety.planning.drive.room import LOST, Area, Room
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

PERIOD = 0.05  # s
_LEAST_REST = 0.5  # s from the zero
_LONGEST_WAIT = 60.0  # s without a manoeuvre that was driven to its end
_LATE = 1.0  # s by which the filter's ramp may be slower than `robot.braking`
_AIM_GAIN, _AIMED, _LONGEST_AIM = 3.0, 0.05, 10.0  # 1/s, rad, s
_SWERVE_GAIN, _LEAST_SWERVE = 10.0, 0.6  # 1/s; s of steering, however short the run-up
_AHEAD = 3.0 * PERIOD  # s by which a swerve's command leads the filter's ramp


class Driver(Component):
    """Sends zero unless a filter answers, and ends with the robot at rest.

    `problem` says why it ended before its programme or its `duration` did.
    """

    period = PERIOD

    def __init__(
        self, parameters: Parameters, area: Area, programme: Programme, duration: float
    ) -> None:
        area.check(parameters.robot)
        self.is_over, self.problem, self.driven = False, "", 0.0
        self.link, self.localiser = FilterLink(parameters), Localiser(parameters)
        self.on_outcome: Callable[[Outcome], None] = lambda outcome: None
        self._robot, self._frame = parameters.robot, parameters.base_frame_id
        self._room, self._programme, self._duration = Room(area, self._robot), programme, duration
        self._cornering = cornering(parameters)
        self._outcome: Outcome | None = None
        self._is_swerving = False
        self._leg, self._leg_at, self._steady_at = 0, 0.0, math.inf
        self._ticked_at, self._waited = math.nan, 0.0
        ports = Ports(parameters)
        self._output = ports.command_in
        inputs = [*self.link.inputs, *self.localiser.inputs, (ports.odometry, self._on_wheels)]
        super().__init__(inputs, [self._output])

    @property
    def has_moved(self) -> bool:
        return self.link.moved_at > -math.inf

    def tick(self, now: float) -> None:
        velocity = None
        if not self.is_over:
            try:
                velocity = self._drive(now)
            except InputError as error:
                self.is_over, self.problem = True, str(error)
        self._command(now, np.zeros(3) if velocity is None else velocity)

    def finish(self) -> None:
        """Stops the robot, and ends once it is at rest."""
        self._duration = 0.0

    def close(self, now: float) -> None:
        self._command(now, np.zeros(3))

    def _command(self, now: float, velocity: Floats) -> None:
        self.link.on_sent(now, velocity)
        self.send(self._output, Command(now, velocity, self._frame))

    def _drive(self, now: float) -> Floats | None:
        elapsed, self._ticked_at = now - self._ticked_at, now
        if elapsed < 0.0:
            raise InputError("the clock jumped back")
        elapsed = elapsed if elapsed < 1.0 else 0.0  # the first tick, or the first /clock
        obstacle = self.link.problem(now) or self.localiser.problem(now)
        self._waited += elapsed
        self.driven += 0.0 if obstacle else elapsed
        self.note(f"waiting: {obstacle}" if obstacle and self._waited > 2.0 else "")
        if self._waited > _LONGEST_WAIT:
            cut = f"the filter cuts every manoeuvre short: {self.link.cause}"
            raise InputError(obstacle or cut)
        self._room.doubt, is_due = self.localiser.doubt, self.driven >= self._duration
        if (outcome := self._outcome) is None:
            self.is_over = is_due
            if not (is_due or obstacle) and self.localiser.is_at_rest:
                self._begin(now)
        elif outcome.zero_at == math.inf:
            velocity = None if obstacle or is_due else self._follow(now, outcome)
            if velocity is not None and self._stays_inside(now):
                return velocity
            outcome.zero_at = now
        elif now - outcome.zero_at >= _LEAST_REST and (obstacle or self.localiser.is_at_rest):
            self._end(outcome, is_disturbed=bool(obstacle))
        return None

    def _begin(self, now: float) -> None:
        if self._room.is_used_up:
            raise InputError(LOST)
        self._room.see(self.localiser.obstacles())
        manoeuvre = self._programme.choose(self._room, self.localiser.pose_at(now))
        self.is_over = manoeuvre is None
        self._outcome = Outcome(manoeuvre) if manoeuvre else None
        self._leg, self._leg_at, self._steady_at = 0, now, math.inf
        self._is_swerving = True

    def _end(self, outcome: Outcome, is_disturbed: bool) -> None:
        outcome.is_complete &= not is_disturbed
        outcome.fixes, self._outcome = list(self.localiser.fixes), None
        if outcome.is_complete and outcome.manoeuvre.velocities:
            self._waited = 0.0
        self._programme.learn(self._room, outcome)
        self.on_outcome(outcome)

    def _follow(self, now: float, outcome: Outcome) -> Floats | None:
        """None when it is time for the zero."""
        manoeuvre = outcome.manoeuvre
        if manoeuvre.heading is not None and self._is_swerving:
            if not manoeuvre.velocities:
                return self._aim(now, manoeuvre.heading, _AIM_GAIN)
            velocity = self._aim(now, manoeuvre.heading, _SWERVE_GAIN)
            run_up = max(manoeuvre.ramp(self._robot), _LEAST_SWERVE)
            if velocity is not None and now - self._leg_at < run_up:
                return self._swerve(manoeuvre.velocities[0], velocity[2])
            self._is_swerving = False
        if now - self._steady_at >= manoeuvre.hold - PERIOD / 2.0:
            self._leg, self._leg_at, self._steady_at = self._leg + 1, now, math.inf
        if self._leg == len(manoeuvre.velocities):
            outcome.is_complete = True
            return None
        velocity = manoeuvre.velocities[self._leg]
        if np.array_equal(self.link.output, velocity):
            self._steady_at = min(self._steady_at, self.link.output_since)
            return velocity
        ramp = np.max(np.abs(velocity) / np.maximum(self._robot.braking, 0.01))
        is_cut = self._steady_at < math.inf or now - self._leg_at > ramp + _LATE
        return None if is_cut else velocity

    def _aim(self, now: float, heading: float, gain: float) -> Floats | None:
        robot = self._robot
        present, left = (
            math.remainder(heading - self.localiser.pose_at(time)[2], math.tau)
            for time in (now, now + robot.latency)
        )
        if max(abs(left), abs(present) / 2.0) <= _AIMED or now - self._leg_at > _LONGEST_AIM:
            return None
        rate = min(gain * abs(left), math.sqrt(2.0 * robot.braking[2] * abs(left)))
        rate = min(max(rate, robot.deadband[2]), robot.max_velocity[2])
        return np.array([0.0, 0.0, math.copysign(rate, left)])

    def _swerve(self, velocity: Floats, turn: float) -> Floats:
        """Asks for little more than the filter passes, which would scale the turn down too."""
        most = np.abs(self.link.output) + _AHEAD * np.array(self._robot.braking)
        most = np.maximum(most, self._robot.deadband)
        most[2] = min(most[2], self._cornering / math.hypot(*np.minimum(most, abs(velocity))[:2]))
        return np.asarray(np.clip(np.append(velocity[:2], turn), -most, most))

    def _stays_inside(self, now: float) -> bool:
        """Both as the robot moves and as it has been told to."""
        pose, motions = self.localiser.pose_at(now), (self.localiser.velocity, self.link.output)
        return all(self._room.lets_stop(pose, motion) for motion in motions)

    def _on_wheels(self, now: float, odometry: Odometry) -> None:
        if self._outcome:
            self._outcome.wheels.append((odometry.stamp, *odometry.velocity))
