"""Trips through Nav2's maps, from the folder `maps` of the public data."""

import functools
import math
from pathlib import Path

import numpy as np

from ocular_safety.evaluation.campaign.runner import Setup, UnavailableError
from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.evaluation.planar.layouts import FAR, GOAL_GAP, Layout, Size
from ocular_safety.evaluation.planar.maps import boxes_of, image_of, read_map
from ocular_safety.evaluation.planar.recipe import Recipe
from ocular_safety.evaluation.planar.routes import ROUNDING, Grid, Router
from ocular_safety.simulation.world import Box

_LONGEST = 18.0  # m of open ground
_LEAST_TRIP = 2.0  # m
_ROOM = 0.03  # m beside the circle that the robot turns in
_ATTEMPTS = 20


@functools.lru_cache(maxsize=8)
def _survey(file: Path, contents: int, size: Size) -> tuple[Grid, Router, list[Box]]:
    grid = read_map(file)
    return grid, Router(grid, size.radius + _ROOM), boxes_of(grid)


class Maps(Recipe):
    def worlds(self, setup: Setup) -> list[Path]:
        return setup.data_files("maps", "*.yaml", "*.yml")

    def inputs(self, setup: Setup) -> list[Path]:
        files = self.worlds(setup)
        return [*super().inputs(setup), *files, *map(image_of, files)]

    def layout(self, setup: Setup, number: int, dice: Dice) -> Layout:
        """From a free spot to a far one that leaves 0.3 m between bumper and obstacle."""
        files, size = self.worlds(setup), Size.of(setup.parameters.robot)
        file = files[number % len(files)]
        contents = hash((file.read_bytes(), image_of(file).read_bytes()))
        grid, router, walls = _survey(file, contents, size)
        gap = max(size.front + GOAL_GAP, size.radius + _ROOM + grid.cell_size)
        spots = grid.centres(np.argwhere(router.clearance >= gap)).round(3)
        is_goal = np.abs(router.clearance - gap - grid.cell_size / 2.0) <= grid.cell_size / 2.0
        for _ in range(_ATTEMPTS if len(spots) else 0):
            x, y = dice.pick(spots.tolist())
            costs = np.where(is_goal, router.costs((x, y), _LONGEST)[0], np.inf)
            goals = grid.centres(np.argwhere(np.isfinite(costs))).round(3)
            trips = np.hypot(*(goals - (x, y)).T)
            if trips.max(initial=0.0) >= _LEAST_TRIP:
                break
        else:
            raise UnavailableError(f"{file}: has no room for a trip of {_LEAST_TRIP:g} m")
        goal_x, goal_y = dice.pick(goals[trips >= 0.7 * trips.max()].tolist())
        route = router.route((x, y), (goal_x, goal_y), _LONGEST)
        ahead_x, ahead_y = route[min(8, len(route) - 1)]
        spills = [dice.pick(route) for _ in range(2)]
        floors = [(a - 1.5, a + 1.5, b - 1.5, b + 1.5) for a, b in spills] + [(-FAR, FAR) * 2]
        start = x, y, round(math.atan2(ahead_y - y, ahead_x - x), 3)
        return Layout(start, (goal_x, goal_y), floors, walls, [], route, ROUNDING)


RUNNER = Maps
