"""The planner that every method shares, with its settings."""

from ocular_safety.arrays import Floats
from ocular_safety.planning.braking import StoppingCost, braking_plans
from ocular_safety.planning.mppi import MppiPlanner, MppiSettings, Scales
from ocular_safety.planning.planar_cost import ClearanceField, Impatience, PlanarCost
from ocular_safety.planning.route import RouteField
from ocular_safety.studies.ocular.dynamics import MAX_ACCELERATION, MAX_SPEED, MODEL, PERIOD, RISK
from ocular_safety.studies.ocular.ground import CELL_SIZE

PLANNER = MppiSettings(max_action=MAX_ACCELERATION, samples=100)
REACH = 1.6  # m: no plan or stop may lead farther along an axis
_REGION_RADIUS = MODEL.region_radius(RISK)
_KEEP_OFF = 0.04  # m, for the noise that arrives before a correction can act
_ROUTE_MARGIN = 0.3  # m
_FRAMES_PER_ROUTE = 3
_BRAKING = 0.8 * MAX_ACCELERATION  # the rest is left for steering
_OVERLAP_WEIGHT, _COLLISION_WEIGHT, _STOPPING_WEIGHT = 1.5, 10.0, 5.0  # m


class Pilot:
    """Drives in a square from the origin. Call `see` before the first `act`."""

    def __init__(self, map_size: float, seed: int) -> None:
        self._planner, self._half_size = MppiPlanner(MODEL, PLANNER, seed), map_size / 2
        self._goal: tuple[float, float] | None = None
        self._route_age = 0  # frames

    def see(self, walls: Floats, state: Floats) -> None:
        """Takes all wall points that are known so far."""
        self._walls = walls
        self._clearance = ClearanceField(walls, state[:2], REACH, CELL_SIZE)
        self._route_age += 1

    def act(self, state: Floats, goal: tuple[float, float], scales: Scales) -> Floats:
        if goal != self._goal:
            self._goal, self._impatience, self._progress = goal, Impatience(), 0.0
            self._last_state, self._route_age = state, _FRAMES_PER_ROUTE
        if self._route_age >= _FRAMES_PER_ROUTE:
            centre, self._route_age = (self._half_size,) * 2, 0
            self._route = RouteField(
                self._walls, goal, centre, self._half_size, margin=_ROUTE_MARGIN
            )
        # Both ends are measured on one route, or a wall that comes into view would seem a stall.
        self._progress += float(self._route(self._last_state) - self._route(state))
        self._last_state = state
        urgency = self._impatience.update(-self._progress, PERIOD)
        # Urgency may outweigh doubt, but never a collision.
        cost = PlanarCost(
            goal,
            self._clearance,
            _REGION_RADIUS,
            MAX_SPEED,
            _KEEP_OFF,
            urgency,
            collision_weight=urgency * _COLLISION_WEIGHT,
            overlap_weight=_OVERLAP_WEIGHT,
            route=self._route,
        )
        stopping = StoppingCost(self._clearance, _BRAKING, _KEEP_OFF, urgency * _STOPPING_WEIGHT)
        brakes = braking_plans(state[2:], MAX_ACCELERATION, PERIOD, PLANNER.horizon)
        action: Floats = self._planner.step(state, scales, cost, brakes, stopping).actions[0]
        return action
