"""How much of the floor's grip the filter lets a simulated robot use."""

import numpy as np
import pytest
from camera_rig import ICE, Rig, everywhere
from conftest import SIM

from ocular_safety.filter.table import fold
from ocular_safety.parameters.files import load_parameters
from ocular_safety.records.sensors import Command
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.simulation.world import Patch, World
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import Ports

EVERYWHERE = (-20.0, 20.0, -20.0, 20.0)


def drive(world, velocity, seconds, overrides=None):
    """Yields the body and the filter's output, 20 times a second."""
    parameters = load_parameters(SIM, overrides=overrides)
    simulator, nodes = Simulator(parameters, world, 0), build_all(parameters)
    loop = Lockstep([simulator, *nodes])
    loop.run_until(0.5)
    for _ in range(round(20 * seconds)):
        loop.publish(Ports(parameters).command_in, Command(loop.now, np.array(velocity)))
        loop.run_until(loop.now + 0.05)
        yield simulator.physics, nodes[0].filter.last.output
    simulator.close(loop.now)


def run_up(floor, overrides=None):
    world = World(patches=[Patch(floor=floor, box=EVERYWHERE)])
    steps = drive(world, (2.0, 0.0, 0.0), 0.4, overrides)
    return np.array([(body.velocity[0], output[0]) for body, output in steps]).T


def test_a_robot_that_keeps_up_may_speed_up_on_ground_that_it_has_not_seen():
    assert run_up("dry")[0][-1] > 2.0 * 0.8 * 0.4
    speeds, outputs = run_up("ice")
    assert max(outputs - speeds) < 0.35


@pytest.mark.parametrize("without", ["reference_odom_topic", "bundle"])
def test_wheels_or_robot_braking_alone_allow_no_such_start(without):
    assert run_up("dry", {without: "", "camera.topic": ""})[1][-1] < 0.8 * (0.4 + 0.1) + 0.1


def test_a_turn_with_one_side_on_ice_does_not_back_into_a_post():
    right = Patch(floor="dry", box=(-20.0, 20.0, -20.0, 0.0))
    world = World(patches=[right, Patch(floor="ice", box=EVERYWHERE)], posts=[(-0.42, 0.0, 0.1)])
    backed = max(-body.pose[0] for body, _ in drive(world, (0.4, 0.0, -2.0), 4.0))
    assert 0.02 < 0.42 - 0.1 - 0.25 - backed < 0.06


def test_the_envelope_has_its_full_drift_where_the_predicted_stop_ends():
    rig = Rig(whole_stack=True)
    rig.drive(everywhere(ICE), 3.0, 1.0)
    safety = rig.nodes[0].filter
    dynamics = safety.knowledge.dynamics
    table, _ = fold(dynamics, safety.knowledge.calibration, rig.parameters.robot)
    entry = ICE, 3, 0  # 1 m/s
    predicted = dynamics.model.lag[entry] + 0.5 / dynamics.model.braking[entry]
    paths = safety.robot.stop_paths(np.array([1.0, 0.0, 0.0]))
    for path in paths[:2]:
        width = np.abs(path[:, 1])
        there = np.interp(predicted + 0.1, path[:, 0], width)
        assert there >= table.drift[entry] * predicted
        assert width[-1] < table.drift[entry] * path[-1, 0]
