"""Quantile tracking against the quantile of a known distribution, and against its bound."""

import math

import numpy as np
import pytest

from ocular_safety.conformal.online import OnlineScale
from ocular_safety.errors import InputError


def test_it_settles_at_the_quantile_of_shifted_scores():
    online = OnlineScale(0.1, rate=0.01)
    for ratio in np.random.default_rng(0).exponential(3.0, 8000):
        online.update(ratio)
    assert online.scale == pytest.approx(3.0 * math.log(10.0), rel=0.1)


def test_an_adversary_gets_no_more_misses_than_the_bound():
    online = OnlineScale(0.05, most=20.0)
    misses = sum(online.update(min(1.001 * online.scale, 10.0)) for _ in range(2000))
    assert 0.05 * 2000 < misses <= 0.05 * 2000 + math.log(20.0) / online.rate


def test_one_miss_takes_many_calm_scores_to_undo_and_the_floor_holds():
    online = OnlineScale(0.01)
    assert online.update(math.nan)
    scales = [online.update(0.0) or online.scale for _ in range(1000)]
    assert scales[97] > 1.0 == scales[99] == scales[-1]


def test_a_late_outcome_is_judged_by_the_scale_of_its_prediction():
    assert OnlineScale(0.1, scale=3.0).update(2.0, scale_used=1.0)


@pytest.mark.parametrize("bad", [{"scale": math.nan}, {"least": 0.0}, {"rate": -1.0}, {"risk": 1}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(InputError):
        OnlineScale(**{"risk": 0.1, **bad})
