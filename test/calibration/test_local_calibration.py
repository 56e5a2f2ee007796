"""The library interface, on a three-state model whose true noise is planted."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from ocular_safety.conformal.linear_gaussian import LinearGaussian
from ocular_safety.conformal.local_calibration import LocalCalibration
from ocular_safety.conformal.novelty import fit_novelty
from ocular_safety.errors import InputError
from ocular_safety.training.local_calibration import CalibrationSettings, calibrate

MODEL = LinearGaussian(
    transition=[[1, 0.1, 0], [0, 0.9, 0.1], [0, 0, 0.8]],
    control=[[0], [0.1], [0.3]],
    noise=[[2, 1, 0], [1, 2, 0.5], [0, 0.5, 1]],
    offset=[5, 0, -5],
)


def transitions(count: int, seed: int = 0) -> dict[str, Any]:
    """The true covariance is four times the model's where the observation exceeds 0.5."""
    random = np.random.default_rng(seed)
    states, actions = random.normal(size=(count, 3)), random.normal(size=(count, 1))
    observations = random.random((count, 1))
    noise = random.multivariate_normal(np.zeros(3), MODEL.noise, count)
    means = states @ MODEL.transition.T + actions @ MODEL.control.T + MODEL.offset
    return {
        "states": states,
        "actions": actions,
        "next_states": means + np.where(observations > 0.5, 2, 1) * noise,
        "velocities": states[:, 1:],
        "observations": observations,
    }


@pytest.fixture(scope="module")
def calibration() -> LocalCalibration:
    return calibrate(MODEL, **transitions(20_000), settings=CalibrationSettings(pruning=20))


def test_planted_scales_are_recovered(calibration: LocalCalibration) -> None:
    answer = calibration.query([[0.2], [0.8]], np.zeros((2, 2)), np.zeros((2, 1)))
    assert answer.covariance == pytest.approx(np.stack([MODEL.noise, 4 * MODEL.noise]), rel=0.06)
    assert answer.familiar.all()
    assert answer.enough_samples.all()


def test_an_overgrown_tree_still_covers_since_thresholds_come_from_other_data() -> None:
    settings = CalibrationSettings(min_leaf_samples=1, pruning=0, false_alarm=None)
    overgrown = calibrate(MODEL, **transitions(20_000), settings=settings)
    fresh = transitions(20_000, seed=1)
    scales = overgrown.query(fresh["observations"], fresh["velocities"], fresh["actions"]).scale
    scores = MODEL.scores(fresh["states"], fresh["actions"], fresh["next_states"])
    assert overgrown.partition.leaf_count > 300
    assert 0.9 <= np.mean(scores <= MODEL.region_radius(0.1) * np.sqrt(scales)) <= 0.94


def test_an_unfamiliar_observation_gets_the_worst_leaf(calibration: LocalCalibration) -> None:
    answer = calibration.query([[-3.0]], [[0, 0]], [[0]])
    assert not answer.familiar[0]
    assert answer.leaf[0] == calibration.thresholds.argmax()


def test_a_leaf_with_too_few_samples_gets_the_worst_leaf(calibration: LocalCalibration) -> None:
    query = [[0.2]], [[0, 0]], [[0]]
    thresholds = calibration.thresholds.copy()
    thresholds[calibration.query(*query).leaf] = np.inf
    answer = replace(calibration, thresholds=thresholds).query(*query)
    assert not answer.enough_samples[0]
    assert answer.leaf[0] == calibration.thresholds.argmax()


def test_without_observations_or_pattern_there_is_one_leaf() -> None:
    data = transitions(4000) | {"observations": None}
    blind = calibrate(MODEL, **data, settings=CalibrationSettings(pruning=20))
    assert blind.partition.leaf_count == 1
    assert 1 < blind.query(None, [[0, 0]], [[0]]).scale[0] < 4


@pytest.mark.parametrize("level", [0.02, 0.2])
def test_false_alarms_come_at_the_level_asked_for(level: float) -> None:
    fitted, held_out, fresh = np.random.default_rng(0).normal(size=(3, 5000, 3)) * (1, 100, 0)
    detector = fit_novelty(fitted, held_out, level)
    assert np.mean(~detector.familiar(fresh)) == pytest.approx(level, rel=0.3)
    assert not detector.familiar(np.array([[9.0, 0, 0], [0, 0, 9.0], [np.nan, 0, 0]])).any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"states": np.zeros((400, 2))}, r"states must have shape \(any, 3\)"),
        ({"actions": np.zeros((399, 1))}, "actions must have shape"),
        ({"next_states": np.full((400, 3), np.nan)}, "next_states must hold no NaN"),
        ({"velocities": "fast"}, "velocities must be an array"),
        ({"observations": np.zeros((400, 8, 8))}, "features .* or footprints"),
        ({"observations": np.zeros((7, 1))}, "7 observations for 400"),
        ({"observations": np.ones((400, 1, 9, 9))}, "multiples of 8"),
        ({"observations": np.ones((400, 2, 8, 8))}, "add up to 1"),
        ({"observation_rows": np.full(400, 400)}, "whole numbers below 400"),
        ({"observation_rows": np.zeros(400)}, "too few observations"),
        (transitions(10), "needs 20 transitions"),
        (transitions(100), "false-alarm level of 0.01 needs"),
    ],
)
def test_bad_data_is_named(change: dict[str, Any], cause: str) -> None:
    with pytest.raises(InputError, match=cause):
        calibrate(MODEL, **transitions(400) | change)


def test_bad_models_and_queries_are_named(calibration: LocalCalibration) -> None:
    with pytest.raises(InputError, match="positive definite"):
        LinearGaussian([[1]], [[1]], [[0]])
    with pytest.raises(InputError, match="symmetric"):
        LinearGaussian(np.eye(2), np.eye(2), [[1, 0.5], [0, 1]])
    with pytest.raises(InputError, match="risk must lie between"):
        CalibrationSettings(risk=90)
    with pytest.raises(InputError, match="with observations"):
        calibration.query(None, [[0, 0]], [[0]])
    with pytest.raises(InputError, match="2 observations for 1"):
        calibration.query([[0], [1]], [[0, 0]], [[0]])


def test_the_manuals_examples_run_without_pytorch() -> None:
    manual = (Path(__file__).parents[2] / "docs/ocular.md").read_text()
    library, planner, *_ = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    script = f"{library}{planner}import sys; sys.exit('torch' in sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True
    )
    dry, wet, forward, _ = map(float, re.findall(r"-?\d+\.\d*", run.stdout))
    assert (dry, wet) == pytest.approx((1, 4), rel=0.1)
    assert forward > 0
