"""What the launch files share. Only they import it, since it needs `launch` and `launch_ros`."""

import functools
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext
from launch.actions import ExecuteProcess, LogInfo, Shutdown, TimerAction
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.ros.commands import ONE_THREAD, SIMULATOR, node_command
from ocular_safety.ros.restarts import RESTART_DELAY, Restarts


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
        on_exit=functools.partial(_after_exit, name, Restarts()),
    )


def _after_exit(
    name: str, restarts: Restarts, event: ProcessExited, context: LaunchContext
) -> list[Action]:
    """Launch's own `respawn` has no limit on Humble."""
    if context.is_shutdown:
        return []
    if name == SIMULATOR:
        return [Shutdown(reason="the simulator ended")]
    is_allowed, verdict = restarts.judge(name, event.returncode, time.monotonic())
    if not is_allowed:
        return [LogInfo(msg=verdict), *([Shutdown(reason=verdict)] if name == FILTER_NODE else [])]
    # The finished command line keeps the namespace and remappings of a group that has closed.
    again = ExecuteProcess(
        cmd=event.cmd,
        cwd=event.cwd,
        env=event.env,
        name=name,
        output="screen",
        on_exit=functools.partial(_after_exit, name, restarts),
    )
    return [LogInfo(msg=verdict), TimerAction(period=RESTART_DELAY, actions=[again])]
