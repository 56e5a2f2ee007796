"""Drives a planar robot to a point: MPPI plans for a disc, and the robot follows that plan."""

import dataclasses
import functools
import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.linear_gaussian import double_integrator
from ocular_safety.errors import InputError
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.floor_noise import Floors
from ocular_safety.planning.mppi import MppiPlanner, MppiSettings
from ocular_safety.planning.planar_cost import ClearanceField, Impatience, PlanarCost
from ocular_safety.records.motion import Motion
from ocular_safety.robots.planar.poses import compose

PERIOD = 0.1  # s
_CRUISING_SPEED = 1.0  # m/s
_SETTINGS = MppiSettings(
    max_action=1.0,
    samples=400,
    horizon=30,
    temperature=0.03,
    uncertainty_weight=1.0,
    compound=False,
)
_POSITION_NOISE, _VELOCITY_NOISE = 0.0002, 0.0005  # m and m/s a step, on a perfect floor
_CELL_SIZE = 0.05  # m
_LOOK_AHEAD = 5  # steps; the robot takes about this long to follow
_STEERING_GAIN = 2.5  # 1/s
_APPROACH_GAIN = 1.0  # 1/s
_SAME_GOAL = 0.5  # m


class Navigator:
    """Works in the motion estimator's frame. Call `command` once a PERIOD."""

    def __init__(self, parameters: Parameters, samples: int = _SETTINGS.samples) -> None:
        self._robot = robot = parameters.robot
        if robot.kind not in ("differential", "omni"):
            raise InputError("the planner needs a robot.kind of differential or omni")
        self.speed = min(_CRUISING_SPEED, robot.max_velocity[0])
        self._radius = outer_radius(robot.footprint)
        model = double_integrator(PERIOD, _POSITION_NOISE, _VELOCITY_NOISE)
        self._planner, self._deviations = (
            MppiPlanner(model, dataclasses.replace(_SETTINGS, samples=samples)),
            model.region_radius(parameters.risk),
        )
        last = self._planner.covariances(np.ones((_SETTINGS.horizon, 1)))[-1, 0]
        self._reach = self._deviations * math.sqrt(last[0, 0])
        self._goal, self._impatience = (math.inf, math.inf), Impatience()
        # So that no real step waits for the compiler.
        rest, none = (0.0, 0.0, 0.0), np.zeros((0, 2))
        self.command(Motion(0.0, rest, rest), (0.0, 0.0), none, Floors.unknown(robot))
        self.restart()
        self._goal = math.inf, math.inf

    def restart(self) -> None:
        self._planner.reset()

    def command(
        self, motion: Motion, goal: tuple[float, float], points: Floats, floors: Floors
    ) -> Floats:
        x, y, yaw = motion.position
        # A goal that is only sent again must not end the impatience that gets the robot going.
        if math.dist(goal, self._goal) > _SAME_GOAL:
            self._impatience = Impatience()
        self._goal, distance = goal, math.dist((x, y), goal)
        extent = self.speed * PERIOD * _SETTINGS.horizon + 1.0
        cost = PlanarCost(
            goal,
            ClearanceField(points, (x, y), extent, _CELL_SIZE),
            self._deviations,
            self.speed,
            self._radius,
            self._impatience.update(distance, PERIOD),
        )
        scales = functools.partial(floors.scales, reach=self._reach, gain=PERIOD / _VELOCITY_NOISE)
        state = x, y, *compose((0.0, 0.0, yaw), motion.velocity)[:2]
        vx, vy = self._planner.step(state, scales, cost).states[_LOOK_AHEAD, 2:]
        ahead, left, _ = compose((0.0, 0.0, -yaw), (vx, vy, 0.0))
        speed = min(math.hypot(ahead, left), self.speed, _APPROACH_GAIN * distance)
        return self._follow(speed, math.atan2(left, ahead))

    def _follow(self, speed: float, bearing: float) -> Floats:
        """It faces where it goes, since that is where the camera looks."""
        ahead, left = speed * math.cos(bearing), speed * math.sin(bearing)
        if self._robot.kind != "omni":
            ahead, left = max(ahead, 0.0), 0.0
        top = np.array(self._robot.max_velocity)
        return np.clip([ahead, left, _STEERING_GAIN * bearing], -top, top)
