"""The controller node, behind the filter."""

import math

import numpy as np
import pytest
from conftest import ROBOT, robot_parameters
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

PILLAR = (2.2, 2.8, -0.3, 0.3)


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


def two_ways(icy_side):
    """Ice on one side of a pillar, and the goal a little to that side."""
    low, high = sorted((0.0, 4.0 * icy_side))
    other = sorted((0.0, -4.0 * icy_side))
    return World(
        goal=(5.0, 0.2 * icy_side),
        patches=[
            Patch(floor="ice", box=(1.5, 3.5, low, high)),
            Patch(floor="dry", box=(1.5, 3.5, *other)),
            Patch(floor="dry", box=(-4.0, 1.5, -4.0, 4.0)),
            Patch(floor="dry", box=(3.5, 10.0, -4.0, 4.0)),
        ],
        walls=[PILLAR],
    )


def side_taken(run):
    return np.sign(min(run.truth, key=lambda truth: abs(truth.pose[0] - 2.5)).pose[1])


@pytest.mark.parametrize("icy_side", [1, -1])
def test_it_takes_the_longer_dry_way_round(sim_parameters, icy_side):
    run = drive(sim_parameters, two_ways(icy_side))
    assert (run.reached_goal, run.collisions, side_taken(run)) == (True, 0, -icy_side)


def test_without_a_bundle_it_takes_the_shorter_way(sim_parameters):
    world = two_ways(1).model_copy(update={"start": (0.0, 0.2, 0.0)})
    run = drive(sim_parameters.model_copy(update={"bundle": ""}), world)
    assert (run.reached_goal, run.collisions, side_taken(run)) == (True, 0, 1)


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
            while not any(plant.velocity):  # the first may come before the planner listens
                goals.publish(goal)
                robot.wait(0.5)
            robot.wait_for(lambda: math.dist(plant.pose[:2], (3.0, 0.0)) < 0.3, 60.0)
    assert plant.least_gap > 0.03
