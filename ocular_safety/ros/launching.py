"""What the launch files share. Only they import it, since it needs `launch` and `launch_ros`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import Shutdown
from launch_ros.actions import Node

from ocular_safety.parameters.files import FILTER_NODE
from ocular_safety.ros.commands import ONE_THREAD, SIMULATOR, node_command


def node_action(
    name: str, file: Path, namespace: str, overrides: Mapping[str, Any], **options: Any
) -> Node:
    executable, *arguments = node_command(name, file, overrides, **options)
    return Node(
        executable=executable,
        arguments=arguments,
        exec_name=name,
        namespace=namespace or None,
        output="screen",
        additional_env=ONE_THREAD,
        on_exit=[Shutdown()] if name in (FILTER_NODE, SIMULATOR) else None,
    )
