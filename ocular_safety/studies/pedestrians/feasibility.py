"""The MPC among real people's paths: with all regions so far, and with the newest only."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.paths import path_radii
from ocular_safety.dynamics.path_model import constant_velocity
from ocular_safety.errors import InputError
from ocular_safety.planning.shrinking_mpc import Mission, ShrinkingMpc
from ocular_safety.progress import Progress
from ocular_safety.records.tracks import STEP
from ocular_safety.records.walks import Walk
from ocular_safety.studies.pedestrians.coverage import RISK

STEPS, PEOPLE = 8, 3
_ASIDE = 3.0  # m from the start, and from the goal, to the path of the first person
_TOLERANCE = 0.1  # m
_CLEARANCE = 0.5  # m between the centres of robot and person


def _episodes(walks: Sequence[Walk]) -> list[Floats]:
    """Each walk in turn with its nearest neighbours, as [person][step][x, y] from two steps ago."""
    episodes, length = [], STEPS + 2
    for walk in walks:
        for first in range(walk.first, walk.end - length + 1, length):
            there = [
                other.positions[first - other.first :][:length]
                for other in walks
                if other.first <= first <= other.end - length
            ]
            gaps = [np.hypot(*(each[1] - walk.positions[first + 1 - walk.first])) for each in there]
            if len(there) >= PEOPLE:
                episodes.append(np.array(there)[np.argsort(gaps, kind="stable")[:PEOPLE]])
    return episodes


def _forecast(episode: Floats, time: int) -> Floats:
    return constant_velocity(episode[:, : time + 2])[:, : STEPS - time]


def _errors(episode: Floats) -> Floats:
    """[time of the forecast][steps ahead], of the person who strays most; 0 past the end."""
    errors = np.zeros((STEPS, STEPS))
    for time in range(STEPS):
        missed = episode[:, time + 2 :] - _forecast(episode, time)
        errors[time, : STEPS - time] = np.linalg.norm(missed, axis=2).max(axis=0)
    return errors


def _mission(episode: Floats, side: float) -> Mission:
    """Across the place where the first person is expected halfway through."""
    heading = np.arctan2(*(episode[0, 1] - episode[0, 0])[::-1])
    middle = _forecast(episode, 0)[0, STEPS // 2]
    across = side * _ASIDE * np.array([-np.sin(heading), np.cos(heading)])
    return Mission(middle - across, middle + across, STEPS, STEP, _CLEARANCE)


def _drive(
    episode: Floats, radii: Floats, mission: Mission, keeps_regions: bool
) -> tuple[int, bool]:
    """The steps that were feasible, and whether the robot came too near to anyone."""
    mpc, gap = ShrinkingMpc(mission, keeps_regions), np.inf
    for time in range(STEPS):
        plan = mpc.step(_forecast(episode, time), radii[time, : STEPS - time])
        if plan is None:
            return time, gap < _CLEARANCE
        if time == 0:
            mpc.commit(_TOLERANCE)
        gap = min(gap, float(np.hypot(*(episode[:, time + 2] - plan.positions[0]).T).min()))
    return STEPS, gap < _CLEARANCE


def compare_mpcs(
    scenes: Mapping[str, Sequence[Walk]], missions: int, seed: int, progress: Progress
) -> dict[str, Any]:
    """The episodes of all scenes are shuffled into thirds: normalisers, threshold and missions."""
    random = np.random.default_rng(seed)
    episodes = [episode for walks in scenes.values() for episode in _episodes(walks)]
    if len(episodes) < 3.0 / RISK:
        raise InputError(f"too few groups of {PEOPLE} people stay in view for {STEPS + 2} steps")
    fitting, calibration, tests = np.array_split(random.permutation(episodes), 3)
    radii = path_radii(
        np.array([*map(_errors, fitting)]), np.array([*map(_errors, calibration)]), RISK
    )
    tests, runs = tests[:missions], []
    for episode in progress(tests, "Planning", len(tests)):
        mission = _mission(episode, random.choice((-1.0, 1.0)))
        kept, newest = (_drive(episode, radii, mission, keeps) for keeps in (True, False))
        runs.append((bool((_errors(episode) <= radii).all()), (kept, newest)))
    # The proof starts from a first plan, which is the same for both.
    started = [(holds, drives) for holds, drives in runs if drives[0][0] > 0]
    held = [drives for holds, drives in started if holds]
    failed = [drives for holds, drives in started if not holds]
    rows = [
        {
            "regions": name,
            "infeasible": sum(drives[index][0] < STEPS for drives in held),
            "too_near": sum(drives[index][1] for drives in held),
            "too_near_otherwise": sum(drives[index][1] for drives in failed),
        }
        for index, name in enumerate(("all so far", "newest only"))
    ]
    coverage = float(np.mean([run[0] for run in runs]))
    return {
        "missions": len(runs),
        "coverage": coverage,
        "started": len(started),
        "held": len(held),
        "rows": rows,
    }
