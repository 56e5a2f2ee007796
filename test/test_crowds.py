import math

import numpy as np
import pybullet
import pytest
import shapely
from commands import json_of
from scipy.spatial.distance import pdist

from ocular_safety.evaluation.crowd.crossing import UNTRACKED, cross
from ocular_safety.evaluation.crowd.monitor import CrowdMonitor
from ocular_safety.records.walks import Walk
from ocular_safety.simulation.crowds import LENGTH, Crowd, recorded_crossing, synthetic_crossing
from ocular_safety.simulation.walkers import CrowdSimulator


def straight(start, velocity, steps=40):
    return Walk(0, np.add(start, 0.4 * np.outer(np.arange(steps), velocity)))


def test_a_crossing_keeps_the_recorded_speeds_and_spacing_and_meets_someone():
    walks = [straight((3.0, 4.0), (0.6, 0.8)), straight((4.2, 3.1), (0.6, 0.8))]
    for seed in range(5):
        crowd = recorded_crossing(walks, seed)
        now, later = (crowd.legs(time)[1][..., :2].mean(axis=1) for time in (4.0, 4.5))
        assert np.hypot(*(now - (LENGTH / 2.0, 0.0)).T).min() < 1e-9
        assert math.dist(*now) == pytest.approx(1.5)
        assert np.hypot(*(later - now).T) == pytest.approx(0.5)


@pytest.mark.parametrize("speed", [0.0, 0.1, 1.3])
def test_nobody_appears_beside_the_route_and_every_recorded_step_is_kept(speed):
    random, route = np.random.default_rng(0), shapely.LineString([(0.0, 0.0), (LENGTH, 0.0)])
    starts = random.uniform(-3.0, 3.0, (20, 2))
    walks = [Walk(60, straight(start, (speed, 0.0), 3).positions) for start in starts]
    places = recorded_crossing([straight((0.0, 0.0), (0.1, 0.0), 2), *walks], 34).states[..., :2]
    is_there = np.isfinite(places[..., 0])
    entries = places[1:][is_there[1:] & ~is_there[:-1]]
    assert len(entries) == 20
    assert shapely.distance(route, shapely.points(entries)).min() >= 4.0
    assert any(
        pdist(step[-20:]) == pytest.approx(pdist(starts)) for step in places[is_there[:, -1]]
    )


def test_contacts_are_those_of_pybullets_own_shapes(sim_parameters):
    offsets = 0.0, 0.25, 0.33, 0.38, 0.6
    crowd = Crowd.of([straight((1.0 + 2.0 * row, y), (-1.0, 0.0)) for row, y in enumerate(offsets)])
    simulator, touched = CrowdSimulator(sim_parameters, crowd, 0), set()
    client = {"physicsClientId": simulator.physics.client}
    box = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=(0.25, 0.2, 0.1), **client)
    leg = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=0.06, **client)
    shapes = {"collisionShapeA": box, "collisionShapeB": leg, **client}
    for tick in range(1000):
        simulator.tick(0.0)
        people, legs = crowd.legs(0.01 * tick)
        for person, (x, y, _) in zip(people.repeat(2), legs.reshape(-1, 3), strict=True):
            if pybullet.getClosestPoints(-1, -1, 0.0, collisionShapePositionB=(x, y, 0), **shapes):
                touched.add(person)
    bodies = pybullet.getNumBodies(**client)
    simulator.show(legs.reshape(-1, 3))
    assert pybullet.getNumBodies(**client) == bodies + 10
    simulator.close(0.0)
    assert len(simulator.contacts) == len(touched) == 3
    assert not any(contact.is_moving for contact in simulator.contacts)


def test_tracking_is_what_avoids_moving_contacts_in_the_simulator(sim_parameters):
    crowd = synthetic_crossing(1000)
    tracked, untracked = (
        cross(sim_parameters, crowd, name, 1000) for name in ("ocular", UNTRACKED)
    )
    assert (tracked.collided, tracked.arrived) == (False, True)
    assert untracked.collided


def test_the_monitors_stop_zone_stops_it_whichever_way_it_goes():
    monitor = CrowdMonitor(min_points=1, stop_ahead=0.8, stop_aside=0.5)
    footprint = np.array([(0.25, 0.2), (-0.25, 0.2), (-0.25, -0.2), (0.25, -0.2)])
    back = np.array([-0.1, 0.0, 0.0])
    for point, stops in (((1.04, 0.69), True), ((1.06, 0.0), False), ((-0.26, 0.5), False)):
        assert monitor.answer(back, np.array([point]), footprint).any() != stops


def test_evaluate_crosses_a_recorded_crowd(data, tmp_path):
    options = "--suite", "crowd", "--runs", 1, "--seed", 1002, "--data", data, "--cache", tmp_path
    rows = {row["filter"]: row for row in json_of("evaluate", *options)["rows"]}
    assert (rows["ocular"]["collisions"], rows["ocular"]["arrived"]) == (0, 1)
    assert rows["none"]["collisions"] == 1
