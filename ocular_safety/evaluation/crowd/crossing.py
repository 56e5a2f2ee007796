"""One crossing, behind one filter."""

import functools
from collections.abc import Sequence
from pathlib import Path

from ocular_safety.evaluation.campaign.runner import OURS, Outcome
from ocular_safety.evaluation.planar.filters import ablated, build_filter
from ocular_safety.evaluation.planar.stand_in import body_for
from ocular_safety.evaluation.rivals.node import Rival
from ocular_safety.logs.walks import read_walks
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.walks import Walk
from ocular_safety.simulation.careless import CarelessController
from ocular_safety.simulation.crowds import PLAZA, START_UP, TIME_LIMIT, Crowd, recorded_crossing
from ocular_safety.simulation.referee import Referee
from ocular_safety.simulation.walkers import CrowdSimulator
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep

UNTRACKED = "without_tracking"


@functools.lru_cache(maxsize=16)
def _walks(file: Path, modified: int) -> list[Walk]:
    return read_walks(file)


def crowd_for(files: Sequence[Path], seed: int) -> Crowd:
    """The scenes take turns."""
    file = files[seed % len(files)]
    return recorded_crossing(_walks(file, file.stat().st_mtime_ns), seed)


def cross(parameters: Parameters, crowd: Crowd, choice: str | Rival, seed: int) -> Outcome:
    """A contact does not end the run, and does not spoil its arrival."""
    # The simulator has no tracker of its own to offer.
    people = parameters.people.model_copy(update={"from_scans": choice != UNTRACKED, "topic": ""})
    choice = OURS if choice == UNTRACKED else choice
    parameters = ablated(parameters.model_copy(update={"people": people}), choice)
    world = PLAZA.model_copy(update={"body": body_for(parameters)})
    simulator = CrowdSimulator(parameters, crowd, seed, world)
    referee = Referee(parameters, world, TIME_LIMIT)
    controller = CarelessController(parameters, PLAZA.goal, is_filtered=True)
    controller.starts_at = START_UP
    nodes = build_filter(parameters, choice, simulator.physics)
    loop = Lockstep([simulator, referee, controller, *nodes])
    try:
        while referee.run.first_at_goal is None and not referee.is_over:
            loop.run_until(loop.now + 0.1)
    finally:
        simulator.close(loop.now)
    speeds = [contact.speed for contact in simulator.contacts if contact.is_moving]
    measures: dict[str, float] = {
        "moving_contacts": len(speeds),
        "contacts_at_rest": len(simulator.contacts) - len(speeds),
    }
    if isinstance(nodes[0], FilterNode):
        people = nodes[0].filter.senses.people
        measures |= {"forecasts": people.scored, "forecasts_missed": people.missed}
    time = referee.run.first_at_goal
    return Outcome(bool(speeds), time is not None, time, max(speeds, default=0.0), measures)
