"""The shrinking-horizon MPC of Stamouli, Lindemann and Pappas (arXiv 2405.10875), on OSQP.

At each step t, and for each agent and later step, the robot must keep out of one region at least:

    max over s <= t of  |position - prediction made at s| - radius(s) - clearance  >=  0.

Regions are only ever added to that choice, so the rest of the last plan stays feasible. If all
regions hold, any one of them keeps the robot clear. The choice and the discs are not convex, so the
region that suits the last plan best is taken, and replaced by its tangent facing that plan.

The robot is a point mass that follows its plan exactly. Put the filter behind a real one.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import osqp
from scipy import sparse

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError

_EFFORT = 0.02  # the weight of squared acceleration against squared distance from the goal
_BACK_OFF = 0.005  # of every bound, in its own unit, for the solver's tolerance
_ROUNDS, _SETTLED = 6, 0.01  # of new tangents, until the plan moves less than this, m
_ESCAPES = [(x, y) for x in (-1.0, 0.0, 1.0) for y in (-1.0, 0.0, 1.0)]


@dataclass(frozen=True)
class Mission:
    """From rest at `start` towards `goal`. The limits and the tolerance are for each axis."""

    start: Floats
    goal: Floats
    steps: int
    step: float  # s
    clearance: float  # m between the centres of robot and agent
    max_speed: float = 2.0  # m/s
    max_acceleration: float = 2.0  # m/s²
    tolerance: float = math.inf  # m from the goal within which the last step must end


@dataclass(frozen=True)
class Plan:
    """[step][x, y] for the steps that are left. Positions and velocities are at each one's end."""

    accelerations: Floats
    velocities: Floats
    positions: Floats


class ShrinkingMpc:
    """With `keeps_regions` false, it heeds the newest region only, which has no guarantee."""

    def __init__(self, mission: Mission, keeps_regions: bool = True) -> None:
        self._mission, self._keeps_regions = mission, keeps_regions
        self.position: Floats = np.array(mission.start, float)
        self.velocity: Floats = np.zeros(2)
        self._accelerations: Floats = np.zeros((mission.steps, 2))
        self._regions: list[Floats] = []  # each [agent][step that is left][x, y, radius]

    def commit(self, tolerance: float) -> None:
        """From now on, every plan must end within `tolerance` of where the last one does."""
        end = self._roll(self._accelerations).positions[-1]
        self._mission = replace(self._mission, goal=end, tolerance=tolerance)

    def step(self, predictions: Floats, radii: Floats) -> Plan | None:
        """Plans and takes one step; or returns None, and takes none, if it finds no feasible plan.

        `predictions` are [agent][step that is left][x, y], and `radii` [step that is left].
        """
        left = len(self._accelerations)
        agents = len(self._regions[0]) if self._regions else len(predictions)
        is_shaped = np.shape(predictions) == (agents, left, 2) and np.shape(radii) == (left,)
        if not (left and is_shaped and np.isfinite(predictions).all() and np.isfinite(radii).all()):
            raise InputError(f"the MPC needs finite regions for {agents} agents and {left} steps")
        newest = np.dstack([predictions, np.tile(radii, (agents, 1)) + self._mission.clearance])
        regions = np.array([*self._regions, newest] if self._keeps_regions else [newest])
        plan = self._plan(regions)
        if plan is not None:
            self.position, self.velocity = plan.positions[0], plan.velocities[0]
            self._accelerations, self._regions = plan.accelerations[1:], list(regions[:, :, 1:])
        return plan

    def _plan(self, regions: Floats) -> Plan | None:
        """Where the last plan leads nowhere, tangents towards each direction get their turn."""
        left, mission = len(self._accelerations), self._mission
        pushes = [np.tile(way, (left, 1)) * mission.max_acceleration for way in _ESCAPES]
        for guess in (self._accelerations, *pushes):
            plan = self._roll(guess)
            best = plan if self._is_feasible(plan, regions) else None
            for _ in range(_ROUNDS):
                improved = self._solve(plan, regions)
                if improved is None or not self._is_feasible(improved, regions):
                    break
                moved = np.abs(improved.positions - plan.positions).max()
                best = plan = improved
                if moved < _SETTLED:
                    break
            if best is not None:
                return best
        return None

    def _roll(self, accelerations: Floats) -> Plan:
        dt = self._mission.step
        velocities = self.velocity + dt * np.cumsum(accelerations, axis=0)
        travel = dt * (velocities - dt / 2.0 * accelerations)
        return Plan(accelerations, velocities, self.position + np.cumsum(travel, axis=0))

    def _is_feasible(self, plan: Plan, regions: Floats) -> bool:
        """By the exact constraints, so that nothing rests on the solver or the tangents."""
        mission = self._mission
        return bool(
            (_room(plan, regions).max(axis=0) >= 0.0).all()
            and np.abs(plan.positions[-1] - mission.goal).max() <= mission.tolerance
            and np.abs(plan.velocities).max() <= mission.max_speed
            and np.abs(plan.accelerations).max() <= mission.max_acceleration
        )

    def _solve(self, around: Plan, regions: Floats) -> Plan | None:
        mission, left = self._mission, len(around.positions)
        later = np.subtract.outer(np.arange(left), np.arange(left))
        to_velocity = np.kron(mission.step * (later >= 0), np.eye(2))
        to_position = np.kron(mission.step**2 * np.maximum(later + 0.5, 0.0), np.eye(2))
        coasting = self._roll(np.zeros((left, 2))).positions
        chosen = np.take_along_axis(
            regions, _room(around, regions).argmax(axis=0)[None, ..., None], 0
        )[0]
        away = around.positions - chosen[..., :2] + 1e-9
        normals = away / np.linalg.norm(away, axis=2, keepdims=True)
        tangents = np.einsum("atx,txv->atv", normals, to_position.reshape(left, 2, -1))
        needed = chosen[..., 2] - (normals * (coasting - chosen[..., :2])).sum(axis=2)
        # Each limit is |offset + rows @ accelerations| <= bound.
        rows = np.vstack([to_velocity, np.eye(2 * left), to_position[-2:]])
        offsets = np.r_[
            np.tile(self.velocity, left), np.zeros(2 * left), coasting[-1] - mission.goal
        ]
        limits = mission.max_speed, mission.max_acceleration, mission.tolerance
        bounds = np.repeat(limits, (2 * left, 2 * left, 2))
        cost = to_position.T @ to_position / left + _EFFORT * np.eye(2 * left)
        solver = osqp.OSQP(algebra="builtin")
        solver.setup(
            P=sparse.csc_matrix(np.triu(cost)),
            q=to_position.T @ (coasting - mission.goal).ravel() / left,
            A=sparse.csc_matrix(np.vstack([tangents.reshape(-1, 2 * left), rows])),
            l=np.r_[needed.ravel(), -bounds - offsets] + _BACK_OFF,
            u=np.r_[needed.ravel() + np.inf, bounds - offsets] - _BACK_OFF,
            verbose=False,
            eps_abs=1e-4,
            eps_rel=1e-4,
            adaptive_rho_interval=25,  # by default it adapts by the clock, which makes runs differ
        )
        result = solver.solve(raise_error=False)
        is_solved = result.info.status_val == osqp.SolverStatus.OSQP_SOLVED
        return self._roll(result.x.reshape(left, 2)) if is_solved else None


def _room(plan: Plan, regions: Floats) -> Floats:
    """How far the plan keeps outside each region: [forecast][agent][step]."""
    room: Floats = np.linalg.norm(plan.positions - regions[..., :2], axis=3) - regions[..., 2]
    return room
