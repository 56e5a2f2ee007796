"""The error between an arm's predicted and observed stop.

The score is the least threshold at which the envelope's box holds every joint:

    -threshold * stray <= travel <= predicted * (1 + threshold * spread) + threshold * stray

where `stray` is how far the other joints drag it, which grows with the square of the pace.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.knowledge import CompactModel
from ocular_safety.records.motion import Stop

STRAY_TIME = 0.1  # s
_RESOLUTION = 0.001  # rad or m, which the margins take up


def strays(drift: Floats, top_speeds: Floats) -> Floats:
    """In a stop from top speed. A joint's drift is a share of its travel in a set time."""
    return np.array(drift * top_speeds * STRAY_TIME)


def travels(stop: Stop) -> tuple[Floats, Floats]:
    """How far each joint went on, and how far back."""
    onwards = stop.path * np.where(stop.velocity < 0.0, -1.0, 1.0)
    return onwards.max(axis=0), -onwards.min(axis=0)


def stop_score(stop: Stop, model: CompactModel) -> tuple[float, int, int]:
    """The score, and the joint and speed that come nearest to a top speed."""
    speeds, joints = np.abs(stop.velocity), np.arange(len(stop.velocity))
    bins = np.minimum((model.speeds < speeds).sum(axis=0), len(model.speeds) - 1)
    entries = stop.stretch, bins, joints
    predicted = speeds * model.lag[entries] + speeds**2 / (2.0 * model.braking[entries])
    paces = speeds / model.speeds[-1]
    stray = strays(model.drift[stop.stretch, -1], model.speeds[-1]) * paces.max() ** 2
    onwards, back = travels(stop)
    beyond = (onwards - _RESOLUTION - predicted) / (model.spread[entries] * predicted + stray)
    main = int(paces.argmax())
    return (
        float(max(beyond.max(), ((back - _RESOLUTION) / stray).max(), 0.0)),
        main,
        int(bins[main]),
    )
