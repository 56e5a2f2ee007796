"""Times one step of the planner, from obstacle points to a command, in closed loop."""

import time

import numpy as np

from ocular_safety.evaluation.bench_rows import Row, timed_row
from ocular_safety.evaluation.scenes import Room
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.floor_noise import Floors
from ocular_safety.planning.navigator import PERIOD, Navigator
from ocular_safety.progress import Progress
from ocular_safety.records.motion import Motion
from ocular_safety.robots.planar.poses import advance, place

SAMPLES = 1000
_STEPS = 10  # of a drive
_GOAL = 2.5, 0.0
_ERRORS, _BRAKING = np.array([0.05, 0.1, 0.4]), np.array([5.0, 2.5, 0.8])
_CELLS, _CELL_SIZE = 80, 0.1


def bench_planner(parameters: Parameters, drives: int, progress: Progress) -> Row:
    """Each drive is through a new room, over patches of three floors."""
    times, travelled = [], []
    for seed in progress(range(drives), "mppi", drives):
        random, navigator = np.random.default_rng(seed), Navigator(parameters, SAMPLES)
        room, motion = Room(random, 360), Motion(0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
        ranks, corner = random.integers(0, 3, (_CELLS, _CELLS)), -_CELLS * _CELL_SIZE / 2.0
        floors = Floors(_ERRORS, _BRAKING, ranks, (corner, corner, 0.0), _CELL_SIZE)
        for step in range(_STEPS):
            points = place(motion.position, room.scan(step * PERIOD, motion.position, "")[1])
            start = time.perf_counter_ns()
            command = navigator.command(motion, _GOAL, points, floors)
            times.append(time.perf_counter_ns() - start)
            velocity = command[0], command[1], command[2]
            motion = Motion(0.0, advance(motion.position, velocity, PERIOD), velocity)
        travelled.append(motion.position[0])
    return timed_row("mppi", SAMPLES, times) | {"towards_goal_m": float(np.mean(travelled))}
