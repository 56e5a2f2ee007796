"""The planner's covariances against closed forms, and its behaviour in closed loop."""

import numpy as np
import pytest

from ocular_safety.conformal.linear_gaussian import LinearGaussian, double_integrator
from ocular_safety.errors import InputError
from ocular_safety.planning.mppi import MppiPlanner, MppiSettings, Scales
from ocular_safety.planning.planar_cost import ClearanceField, Impatience, PlanarCost

MODEL = double_integrator(0.1, 0.005, 0.005)
GOAL = (2.0, 0.0)
NO_POINTS = np.empty((0, 2))


def uniform(scale: float) -> Scales:
    return lambda states, actions: np.full(len(states), scale)


def drive(points: np.ndarray, scales: Scales, **settings: float | bool) -> np.ndarray:
    planner = MppiPlanner(MODEL, MppiSettings(1.0, samples=300, **settings))
    field = ClearanceField(points, centre=(1, 0), reach=3)
    cost = PlanarCost(GOAL, field, MODEL.region_radius(0.1), max_speed=0.8, robot_radius=0.1)
    states = [np.zeros(4)]
    for _ in range(90):
        plan = planner.step(states[-1], scales, cost)
        assert np.linalg.norm(plan.actions, axis=1).max() <= 1 + 1e-9
        states.append(MODEL.means(states[-1], plan.actions[0]))
    return np.array(states)


@pytest.mark.parametrize("compound", [True, False])
def test_covariances_match_the_closed_form(compound: bool) -> None:
    model = LinearGaussian([[1, 0.3], [-0.2, 0.9]], [[0], [1]], [[2, 1], [1, 3]])
    scales = np.array([1.5, 1.0, 3.0, 2.0])
    planner = MppiPlanner(model, MppiSettings(1.0, compound=compound))
    expected = np.zeros((2, 2))
    for step in range(4):
        carried = np.linalg.matrix_power(model.transition, 3 - step)
        factor = scales[step:].prod() if compound else scales[step]
        expected += factor * carried @ model.noise @ carried.T
    assert planner.covariances(scales[:, None])[-1, 0] == pytest.approx(expected)


def test_it_passes_an_obstacle_and_gives_more_room_when_uncertain() -> None:
    post = np.array([[1.0, 0.05]])
    gaps = []
    for scale in (1.0, 9.0):
        states = drive(post, uniform(scale), compound=False)
        assert states[-1, :2] == pytest.approx(GOAL, abs=0.1)
        assert np.linalg.norm(states[:, 2:], axis=1).max() < 0.9
        gaps.append(np.linalg.norm(states[:, :2] - post, axis=1).min())
    assert 0.1 < gaps[0] < gaps[1] - 0.04


def test_it_drives_around_uncertain_ground() -> None:
    def on_puddle(states: np.ndarray) -> np.ndarray:
        return np.linalg.norm(states[:, :2] - (1.0, 0.05), axis=1) < 0.3

    def scales(states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return np.where(on_puddle(states), 4.0, 1.0)

    heedless = drive(NO_POINTS, scales, uncertainty_weight=0.0, compound=False)
    careful = drive(NO_POINTS, scales, uncertainty_weight=3.0, compound=False)
    assert on_puddle(heedless).sum() > 5
    assert not on_puddle(careful).any()
    assert careful[-1, :2] == pytest.approx(GOAL, abs=0.1)


@pytest.mark.parametrize(("distance", "farthest"), [(1.0, 0.9), (0.11, 0.03)])
def test_it_keeps_off_a_thin_wall_even_from_too_close(distance: float, farthest: float) -> None:
    wall = np.column_stack([np.full(300, distance), np.linspace(-3, 3, 300)])
    assert drive(wall, uniform(1.0))[:, 0].max() < farthest


def test_impatience_grows_in_a_stall_and_fades_with_progress() -> None:
    impatience = Impatience(min_progress=0.2, gain=5.0, limit=3.0)
    urgencies = [impatience.update(distance, 1.0) for distance in (4, 4, 4, 4, 3.7, 2)]
    assert urgencies == pytest.approx([1, 2, 3, 3, 2.5, 1])


def test_clearance_is_close_to_the_truth_and_never_above() -> None:
    random = np.random.default_rng(0)
    points, positions = random.uniform(-1, 1, (9, 2)), random.uniform(-1, 1, (2000, 2))
    truth = np.linalg.norm(positions[:, None] - points, axis=2).min(axis=1)
    field = ClearanceField(points, (0, 0), reach=1, cell_size=0.02)
    assert (truth - 0.06 <= field(positions)).all()
    assert (field(positions) <= truth).all()
    assert not field(np.array([[1.1, 0], [0, -50]])).any()


def test_bad_input_is_named() -> None:
    planner = MppiPlanner(MODEL, MppiSettings(1.0, samples=5))
    with pytest.raises(InputError, match="horizon"):
        MppiSettings(1.0, horizon=0)
    with pytest.raises(InputError, match="the state"):
        planner.step([0, 0, np.nan, 0], uniform(1), lambda *_: np.zeros(5))
    with pytest.raises(InputError, match="the scales"):
        planner.step(np.zeros(4), uniform(np.inf), lambda *_: np.zeros(5))
    with pytest.raises(InputError, match="the cost"):
        planner.step(np.zeros(4), uniform(1), lambda *_: np.full(5, np.nan))
