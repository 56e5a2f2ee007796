"""The footprint at poses along a path, for drawing and for checking."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.robots.planar.poses import place


def footprints_along(path: Floats, corners: Floats, spacing: float) -> Floats:
    """[pose][corner][x, y], with no corner moving more than `spacing` from one to the next."""
    steps = np.diff(path, axis=0)
    lengths = np.hypot(*steps[:, :2].T) + outer_radius(corners) * np.abs(steps[:, 2])
    progress = np.concatenate([[0.0], np.cumsum(lengths)])
    marks = np.union1d(progress, np.arange(0.0, progress[-1], spacing))
    poses = zip(*(np.interp(marks, progress, values) for values in path.T), strict=True)
    return np.array([place(pose, corners) for pose in poses])
