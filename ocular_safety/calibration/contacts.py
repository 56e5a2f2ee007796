"""Scores an arm's contacts, once each.

The filter lets the tool go only so far that a spring of the inferred stiffness stays under a limit.
A contact's score is the most by which a reading exceeded that prediction from any reading shortly
before. So the force stays under the limit plus the score, whatever the noise or the spring is like.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ContactParameters

_HORIZON = 0.2  # s; longer than a stop from the speeds that contact allows
_PRESSING = 0.25  # of the force limit, so that no spike of noise counts as a contact
_APART = 0.5  # s between two contacts


def contact_scores(readings: Floats, parameters: ContactParameters) -> list[float]:
    """In N. A reading is its stamp, the inferred stiffness, the tool point and the force."""
    stamps, stiffness, tools, forces = np.split(readings, [1, 2, 5], axis=1)
    stamps, sizes, excess = stamps[:, 0], np.linalg.norm(forces, axis=1), np.zeros(len(stamps))
    for lag in range(1, len(stamps)):
        is_recent = np.abs(stamps[lag:] - stamps[:-lag]) <= _HORIZON
        if not is_recent.any():
            break
        sprung = forces[:-lag] - stiffness[:-lag] * (tools[lag:] - tools[:-lag])
        predicted = np.maximum(np.linalg.norm(sprung, axis=1), sizes[:-lag])
        excess[lag:] = np.maximum(excess[lag:], (sizes[lag:] - predicted) * is_recent)
    pressed = np.flatnonzero(sizes >= _PRESSING * parameters.max_force)
    contacts = np.split(pressed, 1 + np.flatnonzero(np.abs(np.diff(stamps[pressed])) > _APART))
    return [float(excess[own].max()) for own in contacts if len(own)]
