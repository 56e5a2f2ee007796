"""The safety filter, beside your own controller.

ros2 launch ocular_safety filter.launch.py params_file:=robot.yaml namespace:=robot1
"""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from ocular_safety.parameters.files import load_any_parameters
from ocular_safety.ros.launching import node_action
from ocular_safety.stack.checks import checked_node_names


def nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    file, namespace, sim_time = (
        Path(given["params_file"]),
        given["namespace"],
        given["use_sim_time"],
    )
    overrides = {"use_sim_time": sim_time.lower() == "true"} if sim_time else {}
    # A namespace that an including launch file pushed selects parameters too.
    full_name = "/".join(filter(None, [given.get("ros_namespace", ""), namespace]))
    parameters = load_any_parameters(file, full_name, overrides)
    return [
        node_action(name, file, namespace, overrides) for name in checked_node_names(parameters)
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("params_file", description="The parameter file."),
            DeclareLaunchArgument("namespace", default_value="", description="The robot's."),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                choices=["", "true", "false", "True", "False"],
                description="Overrides the file's value.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )
