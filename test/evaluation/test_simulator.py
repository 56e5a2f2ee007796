"""The simulator's closed-form sensors, against PyBullet's own rays and renderer."""

import math

import numpy as np
import pybullet
import pytest

from ocular_safety.cli.common import sim_parameters
from ocular_safety.simulation.courses import Course, random_course
from ocular_safety.simulation.physics import Physics
from ocular_safety.simulation.scenery import Scenery
from ocular_safety.simulation.sensors import Sensors
from ocular_safety.simulation.world import World

WORLD = World(
    start=(0.0, 0.1, 0.4),
    patches=[{"floor": "ice", "box": (-1, 2, -3, 3)}, {"floor": "dry", "box": (2, 5, -3, 3)}],
    walls=[(4.0, 4.2, -3.0, 1.0), (1.0, 1.3, 1.0, 1.5), (-1.2, -1.0, -1.0, 1.0)],
    posts=[(1.5, 0.0, 0.2), (0.0, -1.0, 0.075), (3.0, 2.0, 0.3)],
)


@pytest.fixture
def scene():
    """The sensors, and a second PyBullet that holds every body."""
    physics = Physics(WORLD, np.random.default_rng(0))
    client = pybullet.connect(pybullet.DIRECT)
    Scenery(WORLD, client, gui=True)
    yield Sensors(physics, np.random.default_rng(0)), client
    pybullet.disconnect(client)
    physics.close()


def test_the_lidar_agrees_with_pybullets_rays(scene):
    sensors, client = scene
    origin = np.array([0.1 * math.cos(0.4), 0.1 + 0.1 * math.sin(0.4), 0.25])
    angles = 0.4 + np.radians(np.arange(-180, 180))
    ends = origin + 8.0 * np.column_stack([np.cos(angles), np.sin(angles), 0.0 * angles])
    hits = pybullet.rayTestBatch([origin] * 360, ends, physicsClientId=client)
    expected = [8.0 * hit[2] if hit[0] >= 0 else math.inf for hit in hits]
    assert 100 < np.isfinite(expected).sum() < 300
    assert np.isclose(sensors.scan(0.0).ranges, expected, atol=0.04).sum() >= 359


def test_the_camera_agrees_with_pybullets_renderer(scene):
    sensors, client = scene
    eye = np.array([0.2 * math.cos(0.4), 0.1 + 0.2 * math.sin(0.4), 0.8])
    ahead = math.cos(0.4), math.sin(0.4), -math.tan(math.radians(42.0))
    view = pybullet.computeViewMatrix(eye, eye + ahead, (0, 0, 1))
    lens = pybullet.computeProjectionMatrixFOV(75.0, 80 / 60, 0.1, 30.0)
    bodies = np.reshape(pybullet.getCameraImage(80, 60, view, lens, physicsClientId=client)[4], -1)
    expected = np.select([bodies == 1, bodies == 2], [1, 3], 255)
    assert min(np.count_nonzero(expected == label) for label in (1, 3, 255)) > 100
    # One pixel in 150 is given a wrong label on purpose.
    assert np.mean(sensors.labels(0.0).pixels.ravel() == expected) > 0.985


def test_a_post_stops_the_robot_where_it_stands():
    physics = Physics(WORLD.model_copy(update={"start": (0, 0, 0)}), np.random.default_rng(0))
    while not physics.touches_wall() and physics.pose[0] < 2.0:
        physics.drive(2.0, 0.0, 0.01)
    assert physics.pose[0] == pytest.approx(1.5 - 0.2 - 0.25, abs=0.02)
    physics.close()


def test_a_run_does_not_depend_on_those_before_it():
    first, _, again = (
        Course(sim_parameters(), random_course(seed), seed, [], False).finish()
        for seed in (3, 4, 3)
    )
    assert first.summary() == again.summary()


def test_only_the_footprint_touches_an_obstacle():
    """The spheres on which the wheels roll reach 4 cm beyond it."""
    world = WORLD.model_copy(update={"start": (0, 0, 0), "posts": [(0.6, 0.31, 0.1)]})
    physics = Physics(world, np.random.default_rng(0))
    for _ in range(200):
        physics.drive(0.3, 0.0, 0.01)
        assert not physics.touches_wall()
    assert physics.pose[0] > 0.5
    physics.close()
