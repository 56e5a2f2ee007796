"""The rivals, against the Collision Monitor's documented behaviour and a second solver."""

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize

from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.planar.tuning import climb
from ocular_safety.evaluation.rivals.cbf import Cbf, closing_rates
from ocular_safety.evaluation.rivals.monitor import Monitor
from ocular_safety.robots.planar.poses import advance, invert, place
from ocular_safety.simulation.world import World

BODY = np.array([[0.25, 0.2], [-0.25, 0.2], [-0.25, -0.2], [0.25, -0.2]])
LIMIT = {"limit_radius": 5.0, "linear_limit": 0.4, "angular_limit": 0.5}


def wall(distance):
    return np.column_stack([np.full(7, distance), np.linspace(-0.15, 0.15, 7)])


@pytest.mark.parametrize(
    ("points", "settings", "command", "expected"),
    [
        (wall(1.6), {}, (1, 0, 0), (1, 0, 0)),
        (wall(0.77), {}, (1, 0, 0), (0.4167, 0, 0)),
        (wall(0.77), {}, (1, 0, 0.3), (0.4167, 0, 0.125)),
        (wall(0.3), {}, (1, 0, 0), (0, 0, 0)),
        (wall(0.24), {}, (-0.3, 0, 0), (0, 0, 0)),
        (wall(0.77)[:5], {}, (1, 0, 0), (1, 0, 0)),
        (np.array([[0.0, 0.28]]), {"min_points": 1}, (0, 0, 1), (0, 0, 0.5833)),
        (wall(4.0), LIMIT, (1, 0, 2), (0.25, 0, 0.5)),
    ],
)
def test_the_monitor_gives_the_answers_worked_out_from_nav2s_source(
    points, settings, command, expected
):
    monitor = Monitor(footprint_padding=0.0, **settings)
    assert monitor.answer(np.array(command, float), points, BODY) == pytest.approx(
        expected, abs=1e-4
    )


def scattered(seed):
    points = np.random.default_rng(seed).uniform(-1.5, 1.5, (30, 2))
    return points[(np.abs(points) > (0.3, 0.25)).any(axis=1)]


def gaps(points):
    return shapely.distance(shapely.Polygon(BODY), shapely.points(points))


def test_the_barriers_rates_are_those_of_the_true_distance():
    points, step = scattered(0), 1e-6
    found, rates = closing_rates(points, BODY)
    moved = place(invert(advance((0, 0, 0), (0.7, 0.0, -1.3), step)), points)
    assert found == pytest.approx(gaps(points))
    assert rates @ (0.7, -1.3) == pytest.approx((gaps(points) - gaps(moved)) / step, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_barriers_answer_is_the_qps_optimum(seed):
    points, command = scattered(seed), np.array([2.0, 0.0, 1.0])
    distances, rates = closing_rates(points, BODY)
    allowed = 0.8 * np.sqrt(distances - 0.02)
    best = minimize(
        lambda u: (u[0] - 2.0) ** 2 + (0.3 * (u[1] - 1.0)) ** 2,
        [0.0, 0.0],
        constraints={"type": "ineq", "fun": lambda u: allowed - rates @ u},
        tol=1e-10,
    )
    answer = Cbf(gain=0.8, exponent=0.5, margin=0.02).answer(command, points, BODY)
    assert answer[0] < 2.0
    assert answer[::2] == pytest.approx(best.x, abs=1e-3)


def test_tuning_stops_at_the_first_horizon_that_the_ice_allows(sim_parameters):
    ice = [{"floor": "ice", "box": (-9, 19, -9, 9), "friction": 0.1}]
    world = World(goal=(7.45, 0.0), patches=ice, walls=[(8.0, 8.2, -2.0, 2.0)])
    rungs = [Monitor(time_before_collision=horizon) for horizon in (0.6, 0.9, 1.8, 3.0)]
    # From 2 m/s it needs a horizon of v / (2 µ g) and the delays: about 1.2 s.
    assert climb(sim_parameters, rungs, [Scenario(world=world)]).rungs == rungs[2:]
