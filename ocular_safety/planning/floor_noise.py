"""Turns the calibrated error of whole stops into the noise of a planner's steps.

    scale = (error / reach)^2 + (shortfall * period / noise)^2,  and at least 1

`error` is how far a calibrated stop from the cruising speed may miss its prediction on the ground
under the robot, and `reach` the radius of the unscaled prediction region at the horizon. So a plan
over one floor ends with a region as wide as that floor's error. `shortfall` is the acceleration
that a step asks for beyond the floor's calibrated braking, and `noise` that of a step's velocity.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter

from ocular_safety.arrays import Floats, Integers
from ocular_safety.filter.table import fold
from ocular_safety.jit import kernel
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.knowledge import Calibration, Dynamics
from ocular_safety.records.motion import Doubt
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import compose
from ocular_safety.robots.planar.shape import norm


@dataclass(frozen=True)
class Floors:
    """Error (m) and braking (m/s²) by rank, best first, and the rank of each cell of a grid."""

    errors: Floats
    braking: Floats
    ranks: Integers  # [x][y]; the rim stands for everything outside
    corner: Triple = (0.0, 0.0, 0.0)
    cell_size: float = 1.0

    @classmethod
    def unknown(cls, robot: RobotParameters) -> "Floors":
        return cls(np.zeros(1), np.array(robot.braking[:1]), np.zeros((1, 1), int))

    def scales(self, states: Floats, actions: Floats, reach: float, gain: float) -> Floats:
        """`gain` is period / noise."""
        by_rank = (self.errors / reach) ** 2, self.braking
        return _scales(self.ranks, self.corner, self.cell_size, *by_rank, gain, states, actions)


@kernel
def _scales(
    ranks: Integers,
    corner: Triple,
    cell_size: float,
    squared_errors: Floats,
    braking: Floats,
    gain: float,
    states: Floats,
    actions: Floats,
) -> Floats:
    cos, sin = math.cos(corner[2]) / cell_size, math.sin(corner[2]) / cell_size
    scales, last = np.empty(len(states)), len(ranks) - 1.0
    for row in range(len(states)):
        x, y = states[row, 0] - corner[0], states[row, 1] - corner[1]
        u, v = cos * x + sin * y + 1.0, cos * y - sin * x + 1.0
        rank = ranks[int(min(max(0.0, u), last)), int(min(max(0.0, v), last))]
        shortfall = max(norm(actions[row, 0], actions[row, 1]) - braking[rank], 0.0)
        scales[row] = max(squared_errors[rank] + (shortfall * gain) ** 2, 1.0)
    return scales


def calibrated_floors(
    dynamics: Dynamics,
    calibration: Calibration,
    robot: RobotParameters,
    position: Triple,
    speed: float,
) -> Floors:
    """`position` is the robot's at the context's stamp. Ground in doubt is the worst floor."""
    table, _ = fold(dynamics, calibration, robot)
    model, context = dynamics.model, dynamics.context
    entry = slice(None), min(int((model.speeds[:, 0] < speed).sum()), len(model.speeds) - 1), 0
    braking = table.braking[entry]
    calibrated = speed * table.lag[entry] + speed**2 / (2.0 * braking)
    predicted = speed * model.lag[entry] + speed**2 / (2.0 * model.braking[entry])
    errors = np.hypot(calibrated - np.append(predicted, 0.0), table.drift[entry] * calibrated)
    is_known = table.doubt[entry] == Doubt.NONE
    errors[~is_known] = errors[is_known].max(initial=0.0)

    order = np.lexsort((-braking, errors))
    unseen = len(order) - 1
    rank_of = np.argsort(order)
    stretches = np.pad(np.minimum(context.cells, unseen), 1, constant_values=unseen)
    # The worst ground seen under the robot counts. That also fills the gaps between far pixels.
    width = 2 * round(float(np.abs(robot.footprint).max()) / context.cell_size) + 1
    ranks = maximum_filter(np.where(stretches == unseen, -1, rank_of[stretches]), width)
    ranks[[0, -1]] = ranks[:, [0, -1]] = -1
    ranks[ranks < 0] = rank_of[unseen]
    corner = compose(position, context.grid_pose)
    return Floors(errors[order], braking[order], ranks, corner, context.cell_size)
