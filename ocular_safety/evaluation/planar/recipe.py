"""Draws scenarios: a layout with floors, a driver, and perhaps a change."""

import abc
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from ocular_safety.evaluation.campaign.runner import Setup
from ocular_safety.evaluation.planar.changes import CHANGES
from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.evaluation.planar.layouts import Layout
from ocular_safety.evaluation.planar.runner import PlanarRunner
from ocular_safety.evaluation.planar.scenario import DriverName, Scenario
from ocular_safety.evaluation.planar.stand_in import body_for
from ocular_safety.simulation.world import FLOORS, FloorName, Patch, World, one_of

_BURST = 1.5, 3.5  # s
_SLOWEST = 0.2  # of top speed; a run that averages less is given up
_SPARE_TIME = 15.0  # s


class Recipe(PlanarRunner):
    drivers: list[DriverName] = Field(default=["follower"], min_length=1)
    floors: list[FloorName] = Field(default=list(FLOORS), min_length=1)
    change: Annotated[str, AfterValidator(one_of(CHANGES))] | None = None
    stops: int = Field(default=0, ge=0, le=40)  # abrupt zeros
    duration: float | None = Field(default=None, gt=0.0, le=3600.0)  # s, for a driver with no goal

    @abc.abstractmethod
    def layout(self, setup: Setup, number: int, dice: Dice) -> Layout: ...

    def scenario(self, setup: Setup, seed: int, dice: Dice | None = None) -> Scenario:
        """Successive seeds take the drivers and layouts in turn. `dice` choose all else."""
        dice = dice or Dice.seeded(seed)
        number, driver = divmod(seed, len(self.drivers))
        layout = self.layout(setup, number, dice)
        patches = []
        for box in layout.floors:
            floor = dice.pick(self.floors)
            friction = dice.between(*FLOORS[floor].friction)
            patches.append(Patch(floor=floor, box=box, friction=friction))
        world = World(
            start=layout.start,
            goal=layout.goal,
            patches=patches,
            walls=layout.walls,
            posts=layout.posts,
            body=body_for(setup.parameters),
        )
        corners = np.array([layout.start[:2], *layout.route, layout.goal])
        shortest = (
            np.hypot(*np.diff(corners, axis=0).T).sum() / setup.parameters.robot.max_velocity[0]
        )
        scenario = Scenario(
            world=world,
            driver=self.drivers[driver],
            route=layout.route,
            rounding=layout.rounding,
            bursts=[dice.between(*_BURST) for _ in range(self.stops)],
            time_limit=self.duration or round(_SPARE_TIME + shortest / _SLOWEST),
            seed=seed,
        )
        if self.change:
            at = dice.between(0.3, 0.9) * float(shortest)
            return scenario.changed(**CHANGES[self.change](dice, world, at))
        return scenario
