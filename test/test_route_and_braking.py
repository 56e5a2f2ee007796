"""Routes and stops against geometry, and what they change in closed loop."""

import math

import numpy as np
import pytest

from ocular_safety.conformal.linear_gaussian import double_integrator
from ocular_safety.errors import InputError
from ocular_safety.planning.braking import StoppingCost, braking_plans
from ocular_safety.planning.mppi import MppiPlanner, MppiSettings
from ocular_safety.planning.planar_cost import ClearanceField, PlanarCost
from ocular_safety.planning.route import RouteField

MODEL = double_integrator(0.1, 0.005, 0.005)
GOAL = (2.0, 0.0)
WALL = np.linspace((1, -1), (1, 1), 200)


def unscaled(states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.ones(len(states))


def test_a_route_over_open_ground_is_straight_even_from_outside() -> None:
    route = RouteField(np.empty((0, 2)), GOAL, centre=(1, 0), reach=2)
    positions = np.vstack([np.random.default_rng(0).uniform((-1, -2), (3, 2), (500, 2)), (-4, 0)])
    assert route(positions) == pytest.approx(np.linalg.norm(positions - GOAL, axis=1), abs=0.1)


def test_a_route_goes_round_a_wall_and_wider_for_a_wide_robot() -> None:
    narrow, wide = (
        RouteField(WALL, GOAL, (1, 0), 2, cell_size=0.02, robot_radius=radius, margin=0.01)
        for radius in (0.0, 0.3)
    )
    assert narrow(np.zeros(2)) == pytest.approx(2 * math.sqrt(2), abs=0.15)
    assert wide(np.zeros(2)) > narrow(np.zeros(2)) + 0.4


def test_only_a_route_leads_out_of_a_dead_end() -> None:
    pocket = np.vstack([WALL, *(np.linspace((0, y), (1, y), 100) for y in (-1, 1))])
    field = ClearanceField(pocket, (1, 0), reach=3)
    arrived = []
    for route in (None, RouteField(pocket, GOAL, (1, 0), reach=3, robot_radius=0.1)):
        planner = MppiPlanner(MODEL, MppiSettings(1.0, samples=100))
        cost = PlanarCost(GOAL, field, MODEL.region_radius(0.1), 0.8, 0.1, route=route)
        state = np.array([0.5, 0.1, 0.0, 0.0])
        for _ in range(150):
            state = planner.step(state, unscaled, cost).states[0]
        arrived.append(math.dist(state[:2], GOAL) < 0.2)
    assert arrived == [False, True]


def test_braking_plans_come_to_rest_within_the_limit() -> None:
    velocity = np.array([0.3, -0.4])
    plans = braking_plans(velocity, max_action=1.0, period=0.1, horizon=25)
    assert velocity + 0.1 * plans.sum(axis=0) == pytest.approx(np.zeros((4, 2)))
    assert np.linalg.norm(plans, axis=2).max(axis=0) == pytest.approx([0.25, 0.5, 0.75, 1])
    assert not braking_plans(np.zeros(2), 1.0, 0.1, 25).any()


def test_a_stop_that_fits_on_known_floor_does_not_when_uncertain() -> None:
    cost = StoppingCost(ClearanceField(WALL, (0, 0), reach=3), deceleration=1.0, robot_radius=0.1)
    means = np.tile([[0.0, 0, 1, 0], [0, 0, 1, 0], [0, 0, -1, 0]], (2, 1, 1))
    assert cost(means, np.tile([1.0, 2.0, 2.0], (2, 1))) == pytest.approx([0, cost.weight / 4, 0])


def test_a_proposal_wins_on_the_scale_cost_and_keeps_to_the_limit() -> None:
    planner = MppiPlanner(MODEL, MppiSettings(1.0, samples=5, temperature=1e-6))
    plan = planner.step(
        np.zeros(4),
        unscaled,
        lambda means, covariances: np.zeros(means.shape[1]),
        proposals=np.tile([7.0, 0.0], (20, 1, 1)),
        scale_cost=lambda means, scales: -means[-1, :, 0],
    )
    assert plan.actions == pytest.approx(np.tile([1.0, 0.0], (20, 1)))


def test_bad_input_is_named() -> None:
    with pytest.raises(InputError, match="outside"):
        RouteField(WALL, GOAL, (0, 0), reach=1)
    with pytest.raises(InputError, match="margin"):
        RouteField(WALL, GOAL, (0, 0), reach=3, margin=0)
    with pytest.raises(InputError, match="deceleration"):
        StoppingCost(ClearanceField(WALL, (0, 0), reach=3), deceleration=0)
    with pytest.raises(InputError, match="the proposals"):
        MppiPlanner(MODEL, MppiSettings(1.0)).step(
            np.zeros(4), unscaled, lambda *_: np.zeros(1), proposals=np.zeros((3, 1, 2))
        )
