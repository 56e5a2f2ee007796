"""A corridor that ends at a wall, with one change on the way, and a driver that stops and goes."""

import math

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.simulation.careless import CarelessController
from ocular_safety.simulation.world import FLOORS, Body, Change, Patch, World

CHANGES = ("black ice", "dry that looks like ice", "doubled payload", "fading brakes", "push")
NO_CHANGE = "none"
_SIDE, _WALL, _BEHIND, _GOAL_GAP = 2.0, 0.2, -1.0, 0.55  # m
_PAYLOAD = 25.0  # kg; the motors hold this about as well as a dry floor does, and twice it not
_CRUISE = 1.0, 2.5  # s from reaching top speed until the next stop
_AT_REST, _RESTING = 0.03, 0.4  # m/s, s
_WEAVE, _WEAVE_PERIOD = 1.0, 2.5  # rad/s, s


def changing_world(change: str, seed: int) -> World:
    random = np.random.default_rng([seed, 3])
    end = 90.0 if change == NO_CHANGE else random.uniform(26.0, 32.0)
    edge, at = random.uniform(8.0, end - 0.8), random.uniform(6.0, 10.0)
    patches = [Patch(floor="dry", box=(_BEHIND, end, -_SIDE, _SIDE))]
    beyond, changes, body = (edge, end, -_SIDE, _SIDE), [], Body()
    if change == "black ice":
        patches.insert(0, Patch(floor="ice", looks_like="dry", box=beyond))
    elif change == "dry that looks like ice":
        patches.insert(0, Patch(floor="dry", looks_like="ice", box=beyond))
    elif change == "doubled payload":
        body, changes = Body(payload=_PAYLOAD), [Change(at=at, payload=_PAYLOAD)]
    elif change == "fading brakes":
        changes = [Change(at=at - 4.0, duration=18.0, brakes=0.2)]
    elif change == "push":
        size, direction = random.uniform(0.3, 1.0), random.uniform(-math.pi, math.pi)
        changes = [Change(at=at, push=(size * math.cos(direction), size * math.sin(direction)))]
    else:
        edges = [_BEHIND, *np.sort(random.uniform(2.0, end - 1.0, 8)).tolist(), end]
        patches = [
            Patch(floor=str(floor), box=(edges[index], edges[index + 1], -_SIDE, _SIDE))
            for index, floor in enumerate(random.choice(list(FLOORS), 9))
        ]
    walls = [(end, end + _WALL, -_SIDE, _SIDE)]
    walls += [(_BEHIND, end, low, low + _WALL) for low in (_SIDE, -_SIDE - _WALL)]
    goal = end - _GOAL_GAP, 0.0
    return World(goal=goal, patches=patches, walls=walls, body=body, changes=changes)


class StopAndGo(CarelessController):
    """Sends an abrupt zero after each spell at top speed. It may weave in every other one."""

    def __init__(self, parameters: Parameters, world: World, seed: int, weaves: bool) -> None:
        super().__init__(parameters, world.goal, is_filtered=True)
        self._random, self._weaves = np.random.default_rng([seed, 4]), weaves
        self.starts_at, self.is_stopping = 0.5, False
        self._velocity, self._since, self._spells = (0.0, 0.0, 0.0), math.inf, 0
        self._cruise = self._random.uniform(*_CRUISE)

    def tick(self, now: float) -> None:
        speed = math.hypot(*self._velocity[:2])
        if self.is_stopping:
            self._since = self._since if speed < _AT_REST else now
            if now - self._since >= _RESTING:
                self.is_stopping, self._spells, self._since = False, self._spells + 1, math.inf
                self._cruise = self._random.uniform(*_CRUISE)
        else:
            self._since = min(self._since, now) if speed > 0.97 * self._top_speed else self._since
            self.is_stopping = now - self._since >= self._cruise
        if self.is_stopping:
            self.send(self._output, Command(now, np.zeros(3), self._frame))
        elif self._weaves and self._spells % 2 and self._is_mid_corridor():
            turn = _WEAVE * math.cos(math.tau * now / _WEAVE_PERIOD)
            self.send(self._output, Command(now, np.array([self._top_speed, 0.0, turn])))
        else:
            super().tick(now)

    def _is_mid_corridor(self) -> bool:
        x, y, yaw = self._odometry.pose if self._odometry else (math.inf, 0.0, 0.0)
        return x < self._goal[0] - 8.0 and abs(y + 2.0 * yaw) < _SIDE / 2.0

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        super()._on_odometry(now, odometry)
        self._velocity = odometry.velocity
