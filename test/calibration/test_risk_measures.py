import math

import numpy as np
import pytest
from conftest import SIM
from scipy import stats
from scipy.optimize import linprog

from ocular_safety.conformal.risk_measures import cvar, gaussian, scenario, wasserstein
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import RISK_MEASURES
from ocular_safety.stack.calibration_node import CalibrationNode

SCORES = np.random.default_rng(0).gamma(2.0, size=130)


def test_the_chance_constraint_is_the_fitted_normal_quantile():
    assert gaussian(SCORES, 0.05) == pytest.approx(stats.norm(*stats.norm.fit(SCORES)).isf(0.05))


@pytest.mark.parametrize("risk", [0.001, 0.05, 0.1, 0.5])
def test_cvar_solves_its_linear_program(risk):
    count = len(SCORES)
    program = linprog(
        [1.0, *[1.0 / (risk * count)] * count],
        A_ub=-np.column_stack([np.ones(count), np.eye(count)]),
        b_ub=-SCORES,
        bounds=[(None, None)] + [(0.0, None)] * count,
    )
    assert cvar(SCORES, risk) == pytest.approx(program.fun)


def test_no_distribution_within_the_radius_has_a_greater_cvar_and_one_reaches_it():
    radius, random = SCORES.std() / math.sqrt(len(SCORES)), np.random.default_rng(1)
    moves = random.dirichlet(np.full(len(SCORES), 0.05), 200) * radius * len(SCORES)
    moves[0] = (SCORES.max() == SCORES) * radius * len(SCORES)
    assert stats.wasserstein_distance(SCORES, SCORES + moves[0]) == pytest.approx(radius)
    assert max(cvar(SCORES + move, 0.1) for move in moves) == pytest.approx(
        wasserstein(SCORES, 0.1)
    )


def test_the_scenario_bound_is_the_lowest_that_keeps_the_risk_with_95_percent_confidence():
    ranks = np.arange(1.0, 1001.0)
    rank = scenario(ranks, 0.01)
    # The share of new scores below an order statistic has a beta distribution.
    assert (
        stats.beta(rank, 1001 - rank).cdf(0.99)
        <= 0.05
        < stats.beta(rank - 1, 1002 - rank).cdf(0.99)
    )
    assert scenario(ranks[:298], 0.01) == math.inf
    assert scenario(ranks[:299], 0.01) == 299.0


def thresholds(measure):
    node, heard = CalibrationNode(load_parameters(SIM, overrides={"risk_measure": measure})), []
    node.send = lambda port, calibration: heard.append(calibration)
    node.tick(0.0)
    return heard[0].thresholds


@pytest.mark.parametrize("measure", sorted({*RISK_MEASURES} - {"conformal"}))
def test_the_parameter_only_ever_raises_the_node_s_thresholds(measure):
    conformal, chosen = thresholds("conformal"), thresholds(measure)
    assert (chosen >= conformal).all()
    assert measure == "gaussian" or (chosen > conformal).any()
