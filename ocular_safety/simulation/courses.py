"""Random corridors that end at a wall, and one run through a world."""

from collections.abc import Sequence

import numpy as np

from ocular_safety.parameters.schema import Parameters
from ocular_safety.simulation.careless import CarelessController
from ocular_safety.simulation.referee import Referee, Run
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.simulation.world import FLOORS, Box, Patch, World
from ocular_safety.stack.component import Component
from ocular_safety.stack.lockstep import Lockstep

WALL = 0.2  # m thick
_GOAL_GAP = 0.3  # m between the bumper and the wall
_BUMPER = 0.25  # m
_HALF_WIDTH = 1.5  # m
_BEHIND = 1.0  # m of floor behind the start
_START_UP = 0.5  # s before the controller starts


def enclosure(west: float, east: float, side: float) -> list[Box]:
    """Walls from x = `west` to `east`, and `side` metres to each side. The east one comes first."""
    return [
        (east, east + WALL, -side - WALL, side + WALL),
        (west - WALL, west, -side - WALL, side + WALL),
        (west, east, side, side + WALL),
        (west, east, -side - WALL, -side),
    ]


def random_course(seed: int) -> World:
    """8 to 12 m, over three patches whose floors are drawn evenly. The end wall comes first."""
    random = np.random.default_rng([seed, 2])
    end, side = random.uniform(8.0, 12.0), _HALF_WIDTH
    edges = [-_BEHIND, *np.sort(random.uniform(1.0, end - 0.5, 2)), end]
    return World(
        start=(0.0, random.uniform(-0.3, 0.3), random.uniform(-0.1, 0.1)),
        goal=(end - _GOAL_GAP - _BUMPER, random.uniform(-0.3, 0.3)),
        patches=[
            Patch(floor=str(floor), box=(edges[index], edges[index + 1], -side, side))
            for index, floor in enumerate(random.choice(list(FLOORS), 3))
        ],
        walls=enclosure(-_BEHIND, end, side),
    )


class Course:
    """The careless controller in a world, behind `nodes`, or straight on the robot."""

    def __init__(
        self,
        parameters: Parameters,
        world: World,
        seed: int,
        nodes: Sequence[Component],
        is_filtered: bool,
    ) -> None:
        self._simulator, self.referee = (
            Simulator(parameters, world, seed),
            Referee(parameters, world),
        )
        controller = CarelessController(parameters, world.goal, is_filtered)
        controller.starts_at = _START_UP
        self.loop = Lockstep([self._simulator, self.referee, controller, *nodes])

    def finish(self) -> Run:
        try:
            while not self.referee.is_over:
                self.loop.run_until(self.loop.now + 0.1)
        finally:
            self._simulator.close(self.loop.now)
        return self.referee.run
