"""A control barrier function for each point of a scan, on the robot's true outline.

    minimise (v - v_cmd)² + (turn_weight (w - w_cmd))²   subject to   dh/dt >= -gain h^exponent

where h is a point's distance from the footprint, less `margin`. An exponent of 1 is the textbook
barrier; 0.5 is a constant deceleration.
"""

import numpy as np
from pydantic import Field
from scipy.optimize import nnls

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel
from ocular_safety.simulation.world import Data


@kernel
def closing_rates(points: Floats, footprint: Floats) -> tuple[Floats, Floats]:
    """Each point's distance from the outline, and how fast speed and turn rate shorten it."""
    gaps, rates = np.full(len(points), np.inf), np.zeros((len(points), 2))
    for index in range(len(footprint)):
        x0, y0 = footprint[index - 1]
        dx, dy = footprint[index, 0] - x0, footprint[index, 1] - y0
        for row in range(len(points)):
            x, y = points[row]
            along = min(max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0.0), 1.0)
            ahead, left = x - x0 - along * dx, y - y0 - along * dy
            gap = max(np.sqrt(ahead * ahead + left * left), 1e-9)
            if gap < gaps[row]:
                gaps[row] = gap
                rates[row, 0], rates[row, 1] = ahead / gap, (x * left - y * ahead) / gap
    return gaps, rates


def least_change(rows: Floats, room: Floats) -> Floats:
    """The shortest x with rows @ x <= room, by Lawson and Hanson's reduction to least squares."""
    system, target = -np.vstack([rows.T, room]), np.array([0.0, 0.0, 1.0])
    residual = system @ nnls(system, target)[0] - target
    change: Floats = -residual[:2] / residual[2]
    return change


class Cbf(Data):
    gain: float = Field(default=1.0, gt=0.0)
    exponent: float = Field(default=1.0, gt=0.0)
    margin: float = Field(default=0.05, ge=0.0)  # m
    turn_weight: float = Field(default=0.3, gt=0.0)  # m

    def answer(self, command: Floats, points: Floats, footprint: Floats) -> Floats:
        gaps, rates = closing_rates(points, footprint)
        # Within the margin it only may not close in, so standing still is always a solution.
        allowed = self.gain * np.maximum(gaps - self.margin, 1e-9) ** self.exponent
        room = allowed - rates @ command[::2]
        if (room >= 0.0).all():
            return command
        speed, turn = least_change(rates / (1.0, self.turn_weight), room)
        return np.array([command[0] + speed, 0.0, command[2] + turn / self.turn_weight])
