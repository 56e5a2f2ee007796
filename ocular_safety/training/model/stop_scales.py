"""How far whole stops stray from the model, which no error of a single step can tell."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.logs.true_motion import integrated_poses
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.motion import Stop
from ocular_safety.robots.planar.stops import stop_errors
from ocular_safety.training.model.drives import Timeline

SCALE_BOUNDS = 0.005, 1.0
_USUAL = 0.1  # for a task with too few stops
LEAST_STOPS, _MOST_STOPS = 5, 500
_SHORT_STOP = 0.05  # m; keeps the shortest stops from outweighing the others
_LEAST_SPEED, _AT_REST = 0.15, 0.03  # m/s
_BEFORE, _AFTER = 0.1, 0.1  # s: of steady speed before the zero, and of settling after rest


def stop_scales(
    by_task: list[list[Stop]], robot: RobotParameters, latency: float, braking: Floats
) -> Floats:
    """[task][along, across], as shares of the skid at each task's `braking`.

    Two of each hold 95 % of the errors, so that both directions weigh alike in a stop's score.
    """
    scales = np.full((len(by_task), 2), _USUAL)
    for task, stops in enumerate(by_task):
        if len(stops) >= LEAST_STOPS:
            speeds = np.array([np.hypot(*stop.velocity[:2]) for stop in stops])
            errors = np.array([stop_errors(stop, robot, robot.latency) for stop in stops])
            skids = speeds**2 / (2.0 * braking[task])
            errors[:, 0] -= speeds * latency + skids
            scales[task] = np.quantile(errors / (skids[:, None] + _SHORT_STOP), 0.95, axis=0) / 2.0
    return scales.clip(SCALE_BOUNDS[0], SCALE_BOUNDS[1])


def abrupt_stops(line: Timeline) -> list[list[Stop]]:
    """For each task: wherever a steady command fell to zero, and stayed there until rest."""
    is_zero = np.abs(line.commands).max(axis=1) == 0.0
    edges = np.append(line.command_stamps[1:][is_zero[1:] != is_zero[:-1]], np.inf)
    falls = line.command_stamps[1:][is_zero[1:] & ~is_zero[:-1]]
    speeds = np.hypot(*line.velocity.T[:2])
    stops: list[list[Stop]] = [[] for _ in range(line.task_count)]
    for time in np.random.default_rng(0).permutation(falls[falls < line.stamps[-1]]):
        first = np.searchsorted(line.stamps, time)
        until = min(edges[np.searchsorted(edges, time, "right")], line.ends[first])
        resting = np.flatnonzero(speeds[first : np.searchsorted(line.stamps, until)] < _AT_REST)
        own = stops[line.task[first]]
        if time - _BEFORE < line.begins[first] or not resting.size or len(own) == _MOST_STOPS:
            continue
        before = line.velocity_at(np.linspace(time - _BEFORE, time, 5))
        start = before.mean(axis=0)
        if np.hypot(*start[:2]) < _LEAST_SPEED or np.ptp(before[:, :2], axis=0).max() > 0.07:
            continue
        times = np.linspace(time, min(line.stamps[first + resting[0]] + _AFTER, until), 100)
        own.append(Stop(start, integrated_poses(times, line.velocity_at(times)), 0, np.zeros(0)))
    return stops
