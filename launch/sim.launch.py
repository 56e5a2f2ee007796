"""The simulator, the four nodes and a careless controller, on loopback in a domain of their own.

ros2 launch ocular_safety sim.launch.py gui:=true
"""

import os
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction

from ocular_safety.parameters.files import load_parameters
from ocular_safety.resources import resource
from ocular_safety.ros.commands import CONTROLLER, SIMULATOR
from ocular_safety.ros.isolation import isolate
from ocular_safety.ros.launching import node_action
from ocular_safety.stack.checks import checked_node_names


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    file, world = Path(given["params_file"]), os.fspath(Path(given["world"]).absolute())
    overrides = {"recording_folder": ""}  # a simulation leaves nothing behind
    started = {name: {} for name in checked_node_names(load_parameters(file, "", overrides))}
    started[SIMULATOR] = {"world": world, "seed": int(given["seed"]), "gui": given["gui"] == "true"}
    if given["controller"] == "true":
        started[CONTROLLER] = {"world": world, "is_filtered": True}
    return [
        LogInfo(
            msg=f"To look in: ROS_DOMAIN_ID={isolate()} ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST"
        ),
        *(node_action(name, file, "", overrides, **options) for name, options in started.items()),
    ]


def generate_launch_description() -> LaunchDescription:
    flag = ["true", "false"]
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", default_value=str(resource("config/sim.yaml"))),
            DeclareLaunchArgument("world", default_value=str(resource("sim/worlds/ice.yaml"))),
            DeclareLaunchArgument("seed", default_value="0"),
            DeclareLaunchArgument("gui", default_value="false", choices=flag),
            DeclareLaunchArgument(
                "controller", default_value="true", choices=flag, description="false to use yours."
            ),
            OpaqueFunction(function=nodes),
        ]
    )
