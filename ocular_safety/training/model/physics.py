"""Fits the physical parameters, and says which of them the driving has not shown."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.dynamics.numbers import BRAKE, DRIVE, GRIP, PHYSICAL
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.training.model.drives import Timeline
from ocular_safety.training.model.ellipsoid import Ellipsoid
from ocular_safety.training.model.problem import Problem
from ocular_safety.training.model.response import GIVE, HALF_TRACK, LATENCY, SHARED
from ocular_safety.training.model.windows import Windows

# Hard bounds on a task's physical numbers, and on those that all tasks share.
TASK_BOUNDS = np.log([[0.2, 0.2, 0.2, 0.2, 0.05], [20.0, 100.0, 100.0, 2.0, 3.0]])
_SHARED_BOUNDS = np.log([[0.001, 0.002, 0.02, 0.02, 0.001], [1.5, 0.7, 5.0, 10.0, 0.2]])
_SHARED, _OWN = len(SHARED), PHYSICAL.stop
_TELLING = 3  # windows that need to show a limit at work
_CLEARLY = 0.04  # m/s by which such a window fits worse without the limit


@dataclass(frozen=True)
class Physics:
    """Logarithms of the shared values, followed by those of each task."""

    ellipsoid: Ellipsoid
    is_limit_seen: Flags  # [task][grip, drive, brake]
    has_wheels: Flags  # [task]
    hardest: Floats  # [task], m/s²: the lower bound of a limit that is not seen


def split(values: Floats) -> tuple[Floats, Floats]:
    """[shared value] and [task][number]."""
    return values[:_SHARED], values[_SHARED:].reshape(-1, _OWN)


def fit_physics(timeline: Timeline, robot: RobotParameters) -> Physics:
    windows, count = Windows(timeline, robot.kind), timeline.task_count
    hardest = np.array([windows.hardest(task) for task in range(count)])
    bounds = np.hstack([_SHARED_BOUNDS, np.tile(TASK_BOUNDS, count)])
    radius = outer_radius(robot.footprint)
    bounds[1, HALF_TRACK] = np.log(max(1.5 * radius, 0.03))
    motors = np.full(count, 2.0 * hardest.max() + 10.0)
    own = np.column_stack([1.4 * hardest, motors, motors, np.ones((count, 2))])
    start = np.log(np.maximum([0.05, 0.05, 0.7 * radius, radius, 0.01, *own.flat], 1e-3))
    # Without wheels, weak brakes look just like a slippery floor, and are counted as one.
    is_blind = np.bincount(windows.task, windows.is_observed[:, 3]) == 0
    split(bounds[0])[1][is_blind, BRAKE] = TASK_BOUNDS[1, BRAKE]
    if is_blind.all():  # and the give of tyres looks just like latency
        bounds[1, GIVE] = bounds[0, GIVE]
    start = np.clip(start, *bounds)

    tries = np.tile(start, (12, 1))
    tries[:, LATENCY] = np.log(np.geomspace(0.02, 1.0, len(tries)))
    values = start = min(tries, key=lambda x: np.abs(windows.errors(np.exp(x))).sum())
    for is_turn in (False, True, False, False, True, False):
        problem = Problem(windows, values, start, is_turn)
        values = problem.solve(problem.scan(values, bounds), bounds)

    is_seen = np.column_stack([_shows(windows, values, limit) for limit in (GRIP, DRIVE, BRAKE)])
    is_seen[is_blind, BRAKE] = False
    is_known = np.ones(len(values), dtype=bool)
    split(is_known)[1][:, :3] = is_seen
    speed, turn = (Problem(windows, values, start, k).covariance(values) for k in (False, True))
    covariance = (speed + turn) * np.outer(is_known, is_known)
    for motor in (DRIVE, BRAKE):
        split(values)[1][~is_seen[:, motor], motor] = TASK_BOUNDS[1, motor]
    return Physics(Ellipsoid(values, covariance), is_seen, ~is_blind, hardest)


def _shows(windows: Windows, values: Floats, limit: int) -> Flags:
    """For each task, whether its speed is explained clearly worse with this limit doubled."""
    raised = values.copy()
    split(raised)[1][:, limit] += np.log(2.0)
    columns = [0, 1] if limit == GRIP else [0, 1, 3, 4]
    trust = windows.trust[:, 3:4]
    sizes = (np.abs(windows.errors(np.exp(x)) * trust)[:, columns] for x in (values, raised))
    fitted, without = (np.maximum.reduceat(size.max(axis=1), windows.firsts) for size in sizes)
    task, is_telling = windows.task[windows.firsts], without > 1.5 * fitted + _CLEARLY
    return (np.bincount(task, is_telling) >= _TELLING) & (np.bincount(task, without - fitted) > 0)
