"""Tells the filter the true friction everywhere. No estimate can make it faster than that."""

import numpy as np

from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import BrakingTable
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.simulation.physics import GRAVITY, Physics
from ocular_safety.stack.component import Component

_CELL_SIZE, _CELLS = 0.1, 128


class Oracle(Component):
    """It knows friction alone: not loads, brakes or pushes."""

    period = 0.1

    def __init__(self, safety: SafetyFilter, physics: Physics) -> None:
        self._safety, self._physics = safety, physics
        super().__init__([], [])

    def tick(self, now: float) -> None:
        physics, robot = self._physics, self._safety.parameters.robot
        corner = (np.floor(np.array(physics.pose[:2]) / _CELL_SIZE) - _CELLS // 2) * _CELL_SIZE
        x, y = corner[:, None] + (np.arange(_CELLS) + 0.5) * _CELL_SIZE
        cells = np.full((_CELLS, _CELLS), len(physics.patches) - 1, np.uint8)
        for index, (box, _) in reversed(list(enumerate(physics.patches))):
            cells[np.ix_((box[0] <= x) & (x < box[1]), (box[2] <= y) & (y < box[3]))] = index
        frictions = [friction for _, friction in physics.patches]
        grips = GRAVITY * physics.grip * np.array([*frictions, min(frictions)])
        # The floor slows a turn in the same proportion as it slows travel.
        braking = np.multiply.outer(grips / robot.braking[0], robot.braking)[:, None]
        table = BrakingTable(
            speeds=np.full((1, 3), np.inf),
            braking=braking,
            lag=np.full_like(braking, robot.latency),
            drift=np.zeros_like(braking),
            doubt=np.zeros(braking.shape, int),
        )
        grid = compose(invert(physics.pose), (corner[0], corner[1], 0.0))
        context = Context(now, "", "", grid, _CELL_SIZE, cells, np.zeros((0, 0)), np.zeros(0, bool))
        senses = self._safety.senses
        senses.robot.use_table(table, context, senses.motion.position_at(now))
