"""Drivers that keep to the scenario's route, with more or less care."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ocular_safety.arrays import Floats, interpolated
from ocular_safety.evaluation.drivers.driver import PERIOD, Driver
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.simulation.careless import ASSUMED_BRAKING, straight_to

_STEP = 0.025  # m between the points of a path
_WINDOW = 60  # points ahead among which the nearest is sought
_ACCELERATION = 2.5  # m/s², as in Nav2's velocity smoother
_LEAD = 0.5  # m/s above the measured speed, at most: spinning wheels do not steer
_LOOK_AHEAD = 0.35, 0.35  # m at rest, and s
_TURN_FIRST, _TURN_GAIN = 0.7, 2.0  # rad off the path, and 1/s
_LAST_STRETCH = 0.6  # m
_STUCK, _BACKING, _BACKING_SPEED = 1.0, 1.0, 0.25  # s, s, m/s


def rounded_path(scenario: Scenario) -> Floats:
    corners = np.array([scenario.world.start[:2], *scenario.route, scenario.world.goal])
    along = np.concatenate([[0.0], np.cumsum(np.hypot(*np.diff(corners, axis=0).T))])
    marks = np.linspace(0.0, along[-1], 3 + int(along[-1] / _STEP))
    points = interpolated(marks, along, corners)
    # An odd reflection keeps both ends in place.
    padded = np.pad(points, ((len(marks),) * 2, (0, 0)), "reflect", reflect_type="odd")
    smooth: Floats = gaussian_filter1d(padded, scenario.rounding / _STEP, axis=0)
    return smooth[len(marks) : -len(marks)]


class Follower(Driver):
    """Steers by the path's bend and pursues its tangent, at the speed that a dry floor allows.

    When stuck it backs up, as Nav2's recovery does.
    """

    def __init__(self, parameters: Parameters, scenario: Scenario) -> None:
        super().__init__(parameters, scenario)
        self.path = rounded_path(scenario)
        steps = np.gradient(self.path, axis=0)
        lengths = np.maximum(np.hypot(*steps.T), 1e-9)
        self.along = np.cumsum(lengths)
        self._headings = np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))
        self._curvatures = np.gradient(self._headings) / lengths
        bends = np.maximum(np.abs(self._curvatures), 1e-6)
        squared = np.minimum(ASSUMED_BRAKING / bends, (0.8 * self.top_turn / bends) ** 2)
        squared[-1], gained = 0.0, 2.0 * ASSUMED_BRAKING * self.along
        squared = np.minimum.accumulate((squared + gained)[::-1])[::-1] - gained
        self.speeds = np.minimum(np.sqrt(np.maximum(squared, 0.0)), self.top_speed)
        self.index, self._backs_until = 0, 0.0

    def command(self, now: float, pose: Triple) -> Floats:
        if self.locate(pose) < _LAST_STRETCH:
            return straight_to(self.scenario.world.goal, pose, self.top_speed)
        if self.standstill(now) > _STUCK and now > self._backs_until + _STUCK:
            self._backs_until = now + _BACKING
        if now < self._backs_until:
            return np.array([-_BACKING_SPEED, 0.0, 0.0])
        ramped = max(self.last[0], 0.0) + _ACCELERATION * PERIOD
        reachable = min(ramped, max(self.odometry.velocity[0], 0.0) + _LEAD)
        return self.pursue(pose, self.speeds[self.index], reachable)

    def locate(self, pose: Triple) -> float:
        """Moves on to the nearest point, and returns the length that is left."""
        first = max(self.index - _WINDOW // 4, 0)
        gaps = self.path[first : first + _WINDOW] - pose[:2]
        self.index = first + int(np.argmin(np.hypot(*gaps.T)))
        return float(self.along[-1] - self.along[self.index])

    def pursue(self, pose: Triple, speed: float, reachable: float = math.inf) -> Floats:
        reach = _LOOK_AHEAD[0] + _LOOK_AHEAD[1] * abs(self.odometry.velocity[0])
        tangent = (*self.path[self.index], self._headings[self.index])
        ahead, left, _ = compose(compose(invert(pose), tangent), (reach, 0.0, 0.0))
        bearing = math.atan2(left, ahead)
        curvature = self._curvatures[self.index] + 2.0 * left / (ahead**2 + left**2)
        # The farther it points off its path, the more it turns on the spot.
        astray = min(abs(bearing) / _TURN_FIRST, 1.0) ** 2
        speed = min(speed * (1.0 - astray), reachable, self.top_turn / max(abs(curvature), 1e-6))
        return np.array([speed, 0.0, speed * curvature + astray * _TURN_GAIN * bearing])


class Teleoperator(Follower):
    """Full stick whatever the bend. It looks only now and then, wobbles, and often lets go."""

    _looks_at = 0.0

    def command(self, now: float, pose: Triple) -> Floats:
        careful = super().command(now, pose)
        if careful[0] <= 0.0 or self.locate(pose) < _LAST_STRETCH:
            return careful
        if now < self._looks_at:
            return self.last
        self._looks_at = now + self.random.uniform(0.15, 0.45)
        if self.random.random() < 0.1:
            return np.zeros(3)
        stick = self.pursue(pose, self.top_speed)
        stick[2] += self.random.normal(0.0, 0.1 * self.top_turn)
        return stick


class Rammer(Follower):
    """Full stick along the route, and on through whatever stands behind the goal."""

    patience = 2.0

    def command(self, now: float, pose: Triple) -> Floats:
        if self.locate(pose) < 2.0 * _LAST_STRETCH:
            return np.array([self.top_speed, 0.0, 0.0])
        return self.pursue(pose, self.top_speed)


class Direct(Driver):
    """Straight at the goal, whatever the route."""

    def command(self, now: float, pose: Triple) -> Floats:
        return straight_to(self.scenario.world.goal, self.odometry.pose, self.top_speed)
