"""Scores the movers' forecasts.

Once in each horizon, every mover's forecast is put to the test. Its score is the least deviation at
which the regions of that moment would have held the whole path that followed. Any of them may hold
it, since the robot avoids them all, and a tracker may mistake one of two people for the other.
"""

import math

from ocular_safety.jit import Struct, kernel
from ocular_safety.records.tracks import FUTURE_STEPS, STEP
from ocular_safety.robots.planar.crowd import HEAD_START, predicted
from ocular_safety.robots.planar.layout import MAX_MOVERS
from ocular_safety.robots.planar.shape import norm

_HORIZON = FUTURE_STEPS * STEP
_SAME_MOMENT = 0.35  # s


@kernel
def end_test(crowd: Struct, mover: Struct) -> None:
    if mover.score >= 0.0 and crowd.score_count < MAX_MOVERS:
        crowd.scores[crowd.score_count] = mover.score
        crowd.score_count += 1
    mover.score = -1.0


@kernel
def _deviation(forecast: Struct, stamp: float, position: tuple[float, float]) -> float:
    x, y = predicted(forecast, stamp)
    error, age = norm(position[0] - x, position[1] - y), abs(stamp - forecast.stamp)
    return float(error / (forecast.spread * (age + HEAD_START)))


@kernel
def score(crowd: Struct, mover: Struct, stamp: float, position: tuple[float, float]) -> None:
    """For a sighting, before it replaces the newest forecast."""
    newest, tested = mover.forecasts[0], mover.forecasts[1]
    # The test starts only now, since a model's path arrives after the track that it is for.
    if -math.inf < newest.stamp / _HORIZON < math.floor(stamp / _HORIZON):
        end_test(crowd, mover)
        mover.forecasts[1] = mover.forecasts[0]
        if newest.spread < 1.0:  # a standing person's region is a courtesy, and no forecast
            tested.stamp = -math.inf
    if tested.stamp > -math.inf:
        needed = _deviation(tested, stamp, position)
        for other in crowd.movers[: crowd.count]:
            if needed <= mover.score:
                break
            if abs(other.forecasts[1].stamp - tested.stamp) <= _SAME_MOMENT:
                needed = min(needed, _deviation(other.forecasts[1], stamp, position))
        mover.score = max(mover.score, needed)
