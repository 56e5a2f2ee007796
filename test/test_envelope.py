"""The envelope's geometry, against Shapely and closed forms."""

import itertools
import math

import numpy as np
import pytest
import shapely
from conftest import OMNI, make_filter
from hypothesis import given, settings
from hypothesis import strategies as st
from plant import FOOTPRINT, Plant, body_at

from ocular_safety.records.motion import Motion
from ocular_safety.robots.planar.layout import SHAPE
from ocular_safety.robots.planar.shape import cast, fill_shape, signed_distance
from ocular_safety.robots.planar.sight import bearing_to

FORK = [
    (0.4, -0.3),
    (0.4, -0.2),
    (0.0, -0.2),
    (0.0, 0.2),
    (0.4, 0.2),
    (0.4, 0.3),
    (-0.3, 0.3),
    (-0.3, -0.3),
]
SHAPES = np.zeros(1, SHAPE)
fill_shape(SHAPES[0], np.array(FORK))
coordinate = st.floats(-1.0, 1.0).map(lambda value: round(value, 6))
thorough = settings(max_examples=300, deadline=None, derandomize=True)


@thorough
@given(coordinate, coordinate)
def test_signed_distance_agrees_with_shapely(x, y):
    polygon, point = shapely.Polygon(FORK), shapely.Point(x, y)
    expected = polygon.exterior.distance(point) * (-1 if polygon.contains(point) else 1)
    assert signed_distance(SHAPES[0], x, y) == pytest.approx(expected, abs=1e-9)


@thorough
@given(coordinate, coordinate, coordinate, coordinate, st.floats(0.01, 0.1))
def test_a_cast_stops_where_shapely_first_finds_the_clearance(x, y, end_x, end_y, clearance):
    polygon = shapely.Polygon(FORK)
    if polygon.distance(shapely.Point(x, y)) <= clearance:
        return
    t = cast(SHAPES[0], x, y, end_x - x, end_y - y, clearance)[0]
    reached = x + min(t, 1.0) * (end_x - x), y + min(t, 1.0) * (end_y - y)
    gap = polygon.distance(shapely.LineString([(x, y), reached]))
    assert gap == pytest.approx(clearance, abs=1e-7) if t <= 1.0 else gap >= clearance - 1e-7


def begin_at(safety, velocity):
    safety.robot.begin(0.0, Motion(0.0, (0.0, 0.0, 0.0), tuple(map(float, velocity))), 0.03)


@pytest.mark.parametrize("speed", [0.2, 1.0, 2.0])
def test_a_straight_envelope_has_the_length_of_the_closed_form(speed):
    safety = make_filter()
    reach = 0.25 + speed * (0.1 + 0.03) + speed**2 / (2 * 0.9 * 0.8) + 0.03
    pad = min(0.05, 0.02 + 0.03 * speed)
    for offset, action in ((1e-4, "pass"), (-1e-4, "correct")):
        safety.reset()
        velocity = (speed, 0.0, 0.0)
        assert safety.step(0.0, velocity, velocity, [[reach + pad + offset, 0.0]]).action == action


@pytest.mark.parametrize("overrides", [{}, OMNI], ids=["differential", "omni"])
@pytest.mark.parametrize("seed", range(30))
def test_whatever_an_abrupt_stop_sweeps_is_refused(seed, overrides):
    random = np.random.default_rng(seed)
    velocity = random.uniform(0.4, 1.4, 3) * random.choice([-1, 1], 3) * [1.0, bool(overrides), 1.0]
    velocity[2] = np.clip(velocity[2], *np.array([-0.4, 0.4]) / np.hypot(*velocity[:2]))
    travel, turning = random.choice([0.8, 6.0]), random.choice([2.0, 4.0, 20.0])
    plant = Plant([], braking=(travel, travel, turning))
    plant.velocity, plant.target = list(velocity), list(velocity)
    plant.command(0.03, (0.0, 0.0, 0.0))
    corners = []
    for tick in range(300):
        plant.advance(tick * 0.01)
        corners += body_at(plant.pose).exterior.coords if tick > 12 and tick % 6 == 0 else []
    safety = make_filter(**overrides)
    swept = [
        corner for corner in corners if body_at((0, 0, 0)).distance(shapely.Point(corner)) > 0.03
    ]
    assert swept
    for corner in swept:
        safety.reset()
        assert safety.step(0.0, velocity, velocity, [corner]).action != "pass", corner


@pytest.mark.parametrize("seed", range(10))
def test_the_verdict_on_a_point_matches_its_distance_from_the_swept_footprint(seed):
    random = np.random.default_rng(seed)
    safety = make_filter(**OMNI, **{"robot.footprint": FORK})
    velocity = random.uniform(-1.0, 1.0, 3) * [1.0, 1.0, 0.3]
    begin_at(safety, velocity)
    bodies = [
        body_at(start + share * (end - start), FORK)
        for path in safety.robot.stop_paths(velocity)
        for start, end in itertools.pairwise(path[1:])
        for share in np.linspace(0.0, 1.0, 150)
    ]
    swept, first = shapely.union_all(bodies), bodies[0].union(shapely.Polygon(FORK))
    pad = min(0.05, 0.02 + 0.03 * (math.hypot(*velocity[:2]) + 0.5 * abs(velocity[2])))
    verdicts = set()
    for point in random.uniform(swept.bounds[:2], swept.bounds[2:], (300, 2)):
        gap = swept.distance(shapely.Point(point))
        if first.distance(shapely.Point(point)) > 0.07 and abs(gap - pad) > 0.005:
            safety.senses.on_points(0.0, [point])
            begin_at(safety, velocity)
            verdicts.add(gap < pad)
            assert bool(safety.robot.obstruction(velocity, last_resort=False)) == (gap < pad)
    assert verdicts == {True, False}


@pytest.mark.parametrize("seed", range(10))
def test_a_thousand_points_obstruct_only_if_one_of_them_does(seed):
    random = np.random.default_rng(seed)
    safety = make_filter(**OMNI, **{"robot.footprint": FORK})
    velocity = random.uniform(-1.0, 1.0, 3) * [1.0, 1.0, 0.5]

    def obstruct(points):
        safety.senses.on_points(0.0, points)
        begin_at(safety, velocity)
        return bool(safety.robot.obstruction(velocity, last_resort=False))

    points = random.uniform(-1.2, 1.2, (1000, 2))
    is_in_the_way = np.array([obstruct([point]) for point in points])
    beside = points[~is_in_the_way]
    assert 10 < is_in_the_way.sum() < 500
    assert not obstruct(beside)
    for point in points[is_in_the_way]:
        assert obstruct(np.insert(beside, random.integers(len(beside)), point, axis=0))


def test_a_bearing_is_the_nearest_degree():
    for degrees in np.arange(-180, 180):
        for offset in (-0.49, 0.0, 0.49):
            angle = math.radians(degrees + offset)
            assert bearing_to(3.0 * math.cos(angle), 3.0 * math.sin(angle)) == degrees % 360
    assert bearing_to(0.0, 0.0) == bearing_to(math.nan, 1.0) == 0


def test_a_footprint_gives_the_same_envelope_in_either_order():
    answers = [
        make_filter(**{"robot.footprint": corners})
        .step(0.0, [1, 0, 0], [1, 0, 0], [[1.1, 0.1]])
        .output
        for corners in (FOOTPRINT, FOOTPRINT[::-1], [*FOOTPRINT, FOOTPRINT[0]])
    ]
    assert 0.9 < answers[0][0] < 1.0
    np.testing.assert_allclose(answers[1:], [answers[0]] * 2, atol=1e-9)
