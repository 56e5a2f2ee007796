import os
from pathlib import Path

import pytest
from plant import Loop, Plant

from ocular_safety import SafetyFilter
from ocular_safety.parameters.files import load_parameters
from ocular_safety.resources import resource
from ocular_safety.ros.isolation import isolate

ROBOT = resource("config/robot.yaml")
SIM = resource("config/sim.yaml")
OMNI = {
    "robot.kind": "omni",
    "robot.max_velocity": [2.0, 2.0, 2.0],
    "robot.braking": [0.8, 0.8, 2.0],
}

# Before any test can start a node.
isolate()


def robot_parameters(**overrides):
    return load_parameters(ROBOT, overrides=overrides)


def make_filter(**overrides):
    return SafetyFilter(robot_parameters(**overrides))


def make_loop(walls, overrides=None, **plant):
    return Loop(make_filter(**(overrides or {})), Plant(walls, **plant))


@pytest.fixture(scope="session")
def sim_parameters():
    return load_parameters(SIM)


@pytest.fixture
def data():
    folder = os.environ.get("OCULAR_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("OCULAR_DATA does not name the folder of public recordings")
    return Path(folder)
