"""`bench`: the filter's speed, beside its fastest peer."""

import importlib
import math
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ocular_safety.cli.bench_report import print_rows, print_soak
from ocular_safety.cli.common import (
    AsJson,
    print_json,
    say,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

_LONGEST_SOAK = 1440.0  # minutes
_ROBOTS = ["wheeled", "arm"]
_SIZES = 360, 1080
_SECONDS_A_DRIVE = 1 / 3  # of the round trips, so that --drives scales every row
_ROS = "ocular_safety.msg", "rclpy", "pybullet_data"


@app.command()
def bench(
    drives: Annotated[int, typer.Option(min=3, help="Random drives for each row.")] = 60,
    soak: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="Instead, drive over DDS and watch the memory."),
    ] = None,
    only: Annotated[str | None, typer.Option(help="One kind of robot: wheeled or arm.")] = None,
    first_start: Annotated[bool, typer.Option(help="Also time a start that compiles.")] = True,
    as_json: AsJson = False,
) -> None:
    """Time the step beside CBFpy, and the nodes over DDS beside a bare relay."""
    if soak is not None:
        _soak(soak, as_json)
        return
    if only not in (None, *_ROBOTS):
        raise InputError(f"--only needs {' or '.join(_ROBOTS)}, not {only!r:.80}")
    is_wheeled, is_arm = only != "arm", only != "wheeled"
    # First, since a process in which JAX has started threads cannot safely fork.
    nodes = _wheeled_nodes(drives, first_start) if is_wheeled else []
    nodes += _arm_nodes(drives) if is_arm else []
    others = _others(drives) if is_wheeled else []
    rows = _wheeled_steps(drives) if is_wheeled else []
    rows += (_arm_steps(drives) if is_arm else []) + nodes + others
    if as_json:
        print_json({"rows": rows})
    else:
        print_rows(rows)


def _peers(
    build: Callable[[Any, int], dict[str, Any]], parameters: Any, size: int
) -> dict[str, Any]:
    try:
        return build(parameters, size)
    except ModuleNotFoundError as error:
        say(f"No peer, since {error.name} is missing: pip install 'cbfpy[elastiqp]'")
        return {}


def _wheeled_steps(drives: int) -> list[dict[str, Any]]:
    from ocular_safety.evaluation.bench import CROWD, POINTS, SCANS, bench_step
    from ocular_safety.evaluation.cbfpy_peer import configurations

    parameters, rows = sim_parameters(), []
    for size in _SIZES:
        peers = _peers(configurations, parameters, size)
        rows += [
            bench_step(parameters, case, size, peers, drives, show_progress)
            for case in (SCANS, CROWD, POINTS)
        ]
    return rows


def _arm_steps(drives: int) -> list[dict[str, Any]]:
    if not _has("arm", "pinocchio", "pybullet_data"):
        return []
    from ocular_safety.evaluation.bench_arm import OBSTACLES, bench_arm, bench_parameters
    from ocular_safety.evaluation.cbfpy_arm_peer import arm_configurations

    parameters = bench_parameters()
    return [
        bench_arm(
            parameters, size, _peers(arm_configurations, parameters, size), drives, show_progress
        )
        for size in OBSTACLES
    ]


def _wheeled_nodes(drives: int, is_first_start_wanted: bool) -> list[dict[str, Any]]:
    if not _has("round trip", *_ROS):
        return []
    from ocular_safety.ros.bench.clouds import cloud_round_trip
    from ocular_safety.ros.bench.round_trip import round_trips
    from ocular_safety.ros.bench.starts import first_start, starts

    seconds = drives * _SECONDS_A_DRIVE
    return [
        *round_trips(seconds, show_progress),
        cloud_round_trip(seconds / 2, show_progress),
        starts("start", math.ceil(drives / 12), show_progress),
        *([first_start(show_progress)] if is_first_start_wanted else []),
    ]


def _arm_nodes(drives: int) -> list[dict[str, Any]]:
    if not _has("round trip", *_ROS, "pinocchio"):
        return []
    from ocular_safety.ros.bench.arm_rate import arm_rate
    from ocular_safety.ros.bench.camera import DENSE

    return [arm_rate(points, drives * _SECONDS_A_DRIVE / 4) for points in (DENSE // 100, DENSE)]


def _others(drives: int) -> list[dict[str, Any]]:
    from ocular_safety.evaluation.bench_cloud import bench_clouds
    from ocular_safety.evaluation.bench_context import bench_context
    from ocular_safety.evaluation.bench_help import bench_help
    from ocular_safety.evaluation.bench_planner import bench_planner

    parameters, few = sim_parameters(), drives // 3
    return [
        *bench_clouds(drives, show_progress),
        *bench_context(parameters, 5 * drives, show_progress),
        bench_planner(parameters, few, show_progress),
        bench_help(few),
    ]


def _has(what: str, *modules: str) -> bool:
    try:
        for module in modules:
            importlib.import_module(module)
    except ModuleNotFoundError as error:
        say(f"No {what}, since {error.name} is missing: install the extra 'demo'.")
        return False
    return True


def _soak(minutes: float, as_json: bool) -> None:
    if not 0.0 < minutes <= _LONGEST_SOAK:
        raise InputError(f"--soak needs minutes above 0 and up to {_LONGEST_SOAK:g}")
    from ocular_safety.ros.bench.round_trip import soak

    (print_json if as_json else print_soak)(soak(minutes, show_progress))
