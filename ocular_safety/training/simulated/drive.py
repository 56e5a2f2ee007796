"""`drive` on the simulator, in lockstep with the filter."""

from collections.abc import Callable, Iterable

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive.driver import Driver
from ocular_safety.planning.drive.room import Area
from ocular_safety.planning.drive.survey import Survey
from ocular_safety.planning.drive.tally import Tally
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.simulation.world import FLOORS, Body, Patch, World
from ocular_safety.stack.component import Component
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all

AREA = Area(12.0, 5.0)
_VERGE, _WALL, _PILLAR = 1.0, 0.2, 0.4  # m
_PILLAR_SPACING = 2.5  # m
_TICKS_PER_IMAGE = 30


def hall(
    floor: str, area: Area = AREA, friction: float | None = None, body: Body | None = None
) -> World:
    """One floor, with walls a metre outside the area, and pillars on them for scans to match."""
    if floor not in FLOORS:
        raise InputError(f"the simulator's floors are {', '.join(FLOORS)}, not {floor!r:.60}")
    x, y = area.length / 2.0 + _VERGE, area.width / 2.0 + _VERGE
    walls = [(x, x + _WALL, -y, y), (-x - _WALL, -x, -y, y)]
    walls += [(-x, x, y, y + _WALL), (-x, x, -y - _WALL, -y)]
    for index, at in enumerate(np.arange(-x + _VERGE, x - _VERGE, _PILLAR_SPACING).tolist()):
        walls.append((at, at + _PILLAR, *((y - _PILLAR, y), (-y, _PILLAR - y))[index % 2]))
    patch = Patch(floor=floor, box=(-x, x, -y, y), friction=friction)
    return World(patches=[patch], walls=walls, body=body or Body())


def run_driver(
    parameters: Parameters,
    world: World,
    seed: int,
    driver: Driver,
    listeners: Iterable[Component] = (),
    is_interrupted: Callable[[], bool] = lambda: False,
) -> None:
    if any(source.type != "scan" or source.converter for source in parameters.sources.values()):
        raise InputError(
            "the simulated robot has only a lidar: every source needs to be a LaserScan"
        )
    simulator = Simulator(parameters, world, seed, ticks_per_image=_TICKS_PER_IMAGE)
    loop = Lockstep([simulator, *build_all(parameters), driver, *listeners])
    try:
        while not driver.is_over:
            if is_interrupted():
                driver.finish()
            loop.run_until(loop.now + 0.1)
    finally:
        simulator.close(loop.now)


def simulated_drive(
    parameters: Parameters,
    world: World,
    seed: int,
    seconds: float,
    listeners: Iterable[Component] = (),
    area: Area = AREA,
    keeps_line: bool = False,
) -> Tally:
    """A survey of the area round the world's start. A `LogCollector` may be among `listeners`."""
    tally = Tally(parameters)
    survey = Survey(parameters, tally, np.random.default_rng([seed, 3]), keeps_line)
    driver = Driver(parameters, area, survey, seconds)
    run_driver(parameters, world, seed, driver, [tally, *listeners])
    if driver.problem:
        raise InputError(driver.problem)
    return tally
