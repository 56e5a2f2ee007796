"""The controller node, behind the filter."""

import math

import numpy as np
import pytest
from conftest import OMNI, ROBOT, robot_parameters
from geometry_msgs.msg import PoseStamped
from graph import Robot, running
from plant import Plant, box

from ocular_safety.planning.planner_node import GOAL, PlannerNode
from ocular_safety.records.goals import Goal
from ocular_safety.records.sensors import Transform
from ocular_safety.simulation.referee import Referee
from ocular_safety.simulation.simulator import TRUTH, Simulator
from ocular_safety.simulation.world import Patch, World
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import Ports


def drive(parameters, world, seed=0):
    """The goal is in a map frame, which TF places as a localiser would."""
    simulator, referee = Simulator(parameters, world, seed), Referee(parameters, world)
    loop = Lockstep([simulator, referee, PlannerNode(parameters), *build_all(parameters)])

    def localise(now, truth):
        x, y, yaw = truth.pose
        rotation = 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)
        simulator.send(Ports(parameters).tf, [Transform("map", "base_link", (x, y, 0.0), rotation)])

    loop.listen(TRUTH, localise)
    loop.run_until(0.5)
    loop.publish(GOAL, Goal(loop.now, "map", (*world.goal, 0.0)))
    while not referee.is_over:
        loop.run_until(loop.now + 0.1)
    simulator.close(loop.now)
    return referee.run


def two_ways(side, floor):
    """The shorter way round a pillar is on `side`, over `floor`. All other ground is dry."""
    return World(
        start=(0.0, 0.1 * side, 0.0),
        goal=(5.0, 0.2 * side),
        patches=[
            Patch(floor=floor, box=(1.5, 3.5, *sorted((0.0, 4.0 * side)))),
            Patch(floor="dry", box=(1.5, 3.5, *sorted((0.0, -4.0 * side)))),
            Patch(floor="dry", box=(-4.0, 1.5, -4.0, 4.0)),
            Patch(floor="dry", box=(3.5, 10.0, -4.0, 4.0)),
        ],
        walls=[(2.2, 2.8, -0.3 - 0.1 * side, 0.3 - 0.1 * side)],
    )


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("floor", ["dry", "ice"])
def test_it_takes_the_shorter_way_round_unless_that_is_icy(sim_parameters, side, floor):
    run = drive(sim_parameters, two_ways(side, floor))
    abreast = min(run.truth, key=lambda truth: abs(truth.pose[0] - 2.5))
    assert (run.reached_goal, run.collisions) == (True, 0)
    assert (abreast.pose[1] * side > 0.0) == (floor == "dry")


def test_it_crosses_ice_when_there_is_no_other_way(sim_parameters):
    patches = [Patch(floor="dry", box=(-9, 1.5, -9, 9)), Patch(floor="ice", box=(1.5, 9, -9, 9))]
    assert drive(sim_parameters, World(goal=(4.0, 0.0), patches=patches)).reached_goal


@pytest.mark.parametrize("overrides", [{}, OMNI], ids=["differential", "omni"])
def test_with_no_bundle_it_reaches_a_goal_behind_it_and_falls_silent(overrides):
    parameters, plant, sent = robot_parameters(**overrides), Plant(box(-1.2, 0.5, 0.2)), []
    loop, ports = Lockstep([PlannerNode(parameters), *build_all(parameters)]), Ports(parameters)
    loop.listen(ports.command_in, lambda now, command: sent.append(command))
    loop.listen(ports.command_out, lambda now, command: plant.command(now, command.velocity))
    loop.publish(GOAL, Goal(0.0, "base_link", (-2.5, 1.0, 0.0)))
    for tick in range(800):
        loop.publish(ports.odometry, plant.odometry(loop.now))
        if tick % 5 == 0:
            loop.publish(ports.sources["scan"], plant.scan(loop.now))
            plant.gap()
        plant.advance(loop.now, 0.02)
        loop.run_until(loop.now + 0.02)
    assert math.dist(plant.pose[:2], (-2.5, 1.0)) < 0.15
    assert plant.least_gap > 0.03
    assert sent[-1].stamp < loop.now - 1.0
    assert not sent[-1].velocity.any()


@pytest.mark.parametrize(
    ("goal", "is_sensing", "cause"),
    [
        (Goal(0.0, "map", (1.0, 0.0, 0.0)), True, "TF does not connect frame 'map'"),
        (Goal(0.0, "base_link", (math.nan, 0.0, 0.0)), True, "not finite"),
        (Goal(0.0, "base_link", (1.0, 0.0, 0.0)), False, "odometry"),
    ],
)
def test_it_stands_still_and_says_why(goal, is_sensing, cause):
    parameters, plant, sent, notes = robot_parameters(), Plant([]), [], []
    node, ports = PlannerNode(parameters), Ports(parameters)
    node.report, loop = notes.append, Lockstep([node])
    loop.listen(ports.command_in, lambda now, command: sent.append(command.velocity))
    if is_sensing:
        loop.publish(ports.odometry, plant.odometry(0.0))
        loop.publish(ports.sources["scan"], plant.scan(0.0))
    loop.publish(GOAL, goal)
    loop.run_until(0.2)
    assert sent
    assert not np.any(sent)
    assert cause in notes[0]


def test_plan_drives_a_robot_round_a_box_over_dds():
    plant = Plant(box(1.5, 0.0, 0.2))
    with Robot(plant) as robot:
        options = "--params", ROBOT, "--namespace", robot.namespace
        goals, goal = robot.node.create_publisher(PoseStamped, "goal_pose", 1), PoseStamped()
        goal.header.frame_id, goal.pose.position.x = "base_link", 3.0
        with running("up", *options), running("plan", *options):
            robot.wait_until_driven()
            robot.command = None
            robot.wait_for(goals.get_subscription_count, 150.0)
            for _ in range(20):  # the first may come before the planner listens
                if not any(plant.velocity):
                    goals.publish(goal)
                    robot.wait(0.5)
            robot.wait_for(lambda: math.dist(plant.pose[:2], (3.0, 0.0)) < 0.3, 60.0)
    assert plant.least_gap > 0.03
