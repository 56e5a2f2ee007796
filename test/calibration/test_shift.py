"""One leaf's threshold, as its scores stay, jump and come back."""

import numpy as np
import pytest
from crepes import ConformalClassifier

from ocular_safety.calibration.leaf import RECALIBRATION, Leaf
from ocular_safety.conformal.shift import ALARM, ShiftDetector
from ocular_safety.conformal.threshold import split_threshold

RISK = 0.01


def scores(count, seed, mean=2.0):
    return np.random.default_rng(seed).normal(mean, 0.4, count)


def leaf():
    return Leaf(scores(399, 0), split_threshold(scores(399, 0), RISK), RISK)


def coverage(leaf, stream, speed=2.0):
    held = []
    for score in stream:
        held.append(score <= leaf.threshold)
        leaf.add(score, speed)
    return np.mean(held)


def test_p_values_agree_with_crepes():
    new, detector = scores(50, 1), ShiftDetector(scores(399, 0))
    theirs = ConformalClassifier().fit(scores(399, 0)).predict_p(new[:, None], smoothing=False)
    assert [detector.p_value(score) for score in new] == pytest.approx(theirs[:, 0])


def test_alarms_on_exchangeable_scores_are_as_rare_as_promised():
    alarms = 0
    for seed in range(40):
        detector = ShiftDetector(scores(399, seed))
        alarms += sum(map(detector.update, scores(1500, 100 + seed)))
    assert alarms <= 40 * 1500 / ALARM


def test_one_wild_stop_tightens_but_raises_no_alarm():
    pushed = leaf()
    before = pushed.threshold
    pushed.add(50.0, 2.0)
    assert before < pushed.threshold < 1.5 * before
    coverage(pushed, [2.0] * 5 + [50.0])
    assert not pushed.is_shifted


def test_a_lasting_change_falls_back_recalibrates_and_recovers_when_it_ends():
    changed = leaf()
    before = changed.threshold
    coverage(changed, scores(2, 1, mean=9.0))
    assert changed.is_shifted
    coverage(changed, scores(RECALIBRATION - 2, 2, mean=9.0))
    assert not changed.is_shifted
    assert coverage(changed, scores(2000, 3, mean=9.0)) >= 1.0 - 1.5 * RISK
    assert changed.threshold < 12.0
    coverage(changed, scores(600, 4))
    assert before <= changed.threshold < 1.3 * before


def test_a_slow_drift_stays_covered():
    assert coverage(leaf(), scores(3000, 1) + np.linspace(0.0, 3.0, 3000)) >= 1.0 - 1.5 * RISK


def test_calm_driving_erodes_nothing_that_a_hard_stop_needs():
    worn = leaf()
    coverage(worn, scores(RECALIBRATION, 1, mean=6.0), speed=2.0)
    needed = worn.threshold
    coverage(worn, np.zeros(5000), speed=0.4)
    assert worn.threshold == needed


def test_a_threshold_of_zero_still_follows_misses_and_a_shift():
    tracking, shifting = (Leaf(np.zeros(399), 0.0, RISK) for _ in range(2))
    for _ in range(20):
        for score in (1.0, *[0.0] * 9):
            tracking.add(score, 1.0)
    assert 0.9 < tracking.threshold < 1.5
    for _ in range(2):
        shifting.add(3.0, 1.0)
    assert shifting.is_shifted
    assert shifting.threshold >= 3.0
