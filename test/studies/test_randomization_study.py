"""The domain randomization study, piece by piece against closed forms."""

import math

import numpy as np
import pytest
from commands import error_of, json_of
from PIL import Image

from ocular_safety.studies.randomization.descent import gradient, randomized_gain
from ocular_safety.studies.randomization.robust import MODELS, robust_gain
from ocular_safety.studies.randomization.system import (
    RADIUS,
    STATE_COST,
    TRUE_MODEL,
    cost,
    estimate,
    optimal_gain,
)

SKEWED = TRUE_MODEL + np.random.default_rng(0).normal(0.0, 0.05, (3, 6))


def test_the_least_cost_is_that_of_three_scalar_riccati_equations():
    # A is symmetric and B the identity, so each eigenvalue is a system of its own.
    sums = (1.01 + 0.01 * math.sqrt(2.0) * np.array([-1, 0, 1])) ** 2 - 1.0 + STATE_COST
    values = (sums + np.sqrt(sums**2 + 4.0 * STATE_COST)) / 2.0
    assert cost(optimal_gain(TRUE_MODEL)) == pytest.approx(values.sum())
    assert cost(np.zeros((3, 3))) == math.inf


def test_the_estimate_errs_as_its_information_says():
    random = np.random.default_rng(0)
    found = [estimate(100, random) for _ in range(200)]
    errors = [each.model - TRUE_MODEL for each in found]
    squares = [np.trace(e @ each.information @ e.T) for e, each in zip(errors, found, strict=True)]
    assert np.mean(squares) == pytest.approx(18.0, abs=1.3)  # three standard errors of a χ²


@pytest.mark.parametrize(("by_volume", "median"), [(False, 0.5), (True, 0.5 ** (1 / 18))])
def test_samples_fill_the_ellipsoid(by_volume, median):
    random = np.random.default_rng(0)
    found = estimate(10, random)
    offsets = found.sample(4000, random, by_volume) - found.model
    radii = np.sqrt(np.einsum("nij,jk,nik->n", offsets, found.information, offsets)) / RADIUS
    assert 0.99 < radii.max() <= 1.0
    assert np.median(radii) == pytest.approx(median, abs=0.02)


def test_the_gradient_matches_finite_differences():
    gain, work = optimal_gain(SKEWED) - 0.1 * SKEWED[:, :3].T, np.zeros((7, 3, 3))
    steps = 1e-6 * np.eye(9).reshape(9, 3, 3)
    slopes = [(cost(gain + step, SKEWED) - cost(gain - step, SKEWED)) / 2e-6 for step in steps]
    assert gradient(gain, SKEWED, work)
    assert work[0].ravel() == pytest.approx(slopes, rel=1e-4, abs=1e-7)
    assert not gradient(np.zeros((3, 3)), TRUE_MODEL, work)


def test_with_one_model_both_methods_find_the_riccati_gain():
    best = optimal_gain(SKEWED)
    assert robust_gain(SKEWED[None]) == pytest.approx(best, abs=1e-3)
    descended = randomized_gain(best - 0.03 * np.eye(3), np.tile(SKEWED, (200_000, 1, 1)))
    assert descended == pytest.approx(best, abs=0.01)


def test_the_robust_gain_stabilises_every_model_or_is_missing():
    random = np.random.default_rng(0)
    found = estimate(10, random)
    models = found.sample(MODELS, random, by_volume=True)
    gain = robust_gain(models)
    assert max(cost(gain, model) for model in models) < math.inf
    assert max(cost(optimal_gain(found.model), model) for model in models) == math.inf
    models[0], models[1] = TRUE_MODEL, TRUE_MODEL * np.repeat([1.0, -1.0], 3)
    assert robust_gain(models) is None


def test_the_command_gives_finite_rows_and_a_plot(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    command = "reproduce", "domain-randomization", "--quick", "--seeds", 5, "--plot"
    result = json_of(*command, tmp_path / "costs.png")
    assert list(result) == ["rows"]
    assert {tuple(row) for row in result["rows"]} == {("method", "experiments", "excess_cost")}
    at_50 = {
        row["method"]: row["excess_cost"] for row in result["rows"] if row["experiments"] == 50
    }
    assert list(at_50) == ["CE", "DR", "RC"]
    assert min(at_50.values()) > 0.0
    assert Image.open(tmp_path / "costs.png").width > 500
    assert ".png" in error_of(*command, tmp_path / "robot.yaml")
