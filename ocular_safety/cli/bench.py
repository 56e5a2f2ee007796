"""`bench`: the filter's speed, beside its fastest peer."""

import importlib
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ocular_safety.cli.common import (
    AsJson,
    print_json,
    print_table,
    say,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

_LONGEST_SOAK = 1440.0  # minutes
_ROBOTS = ["wheeled", "arm"]
_SIZES = 360, 1080
_SECONDS_A_DRIVE = 2 / 3  # of the round trips, so that --drives scales every row
_COLUMNS = {
    "case": ("case", ""),
    "size": ("size", "d"),
    "p50_us": ("p50 (µs)", ".0f"),
    "p99_us": ("p99", ".0f"),
    "peer_p50_us": ("peer p50", ".0f"),
    "peer_p99_us": ("peer p99", ".0f"),
    "peer": ("peer", ""),
}


@app.command()
def bench(
    drives: Annotated[int, typer.Option(min=3, help="Random drives for each row.")] = 60,
    soak: Annotated[
        float | None,
        typer.Option(metavar="MINUTES", help="Instead, drive over DDS and watch the memory."),
    ] = None,
    only: Annotated[str | None, typer.Option(help="One kind of robot: wheeled or arm.")] = None,
    as_json: AsJson = False,
) -> None:
    """Time the step beside CBFpy, and the round trip over DDS beside a bare relay."""
    if soak is not None:
        _soak(soak, as_json)
        return
    if only not in (None, *_ROBOTS):
        raise InputError(f"--only needs {' or '.join(_ROBOTS)}, not {only!r:.80}")
    robots = [only] if only else _ROBOTS
    # First, since a process in which JAX has started threads cannot safely fork.
    round_trips = [row for robot in robots for row in _round_trips(robot, drives)]
    rows = _wheeled_steps(drives) if "wheeled" in robots else []
    rows += (_arm_steps(drives) if "arm" in robots else []) + round_trips
    if as_json:
        print_json({"rows": rows})
    else:
        _print_rows(rows)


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
    from ocular_safety.evaluation.bench_context import bench_context
    from ocular_safety.evaluation.cbfpy_peer import configurations

    parameters, rows = sim_parameters(), []
    for size in _SIZES:
        peers = _peers(configurations, parameters, size)
        rows += [
            bench_step(parameters, case, size, peers, drives, show_progress)
            for case in (POINTS, SCANS, CROWD)
        ]
    return rows + bench_context(parameters, 5 * drives, show_progress)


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


def _round_trips(robot: str, drives: int) -> list[dict[str, Any]]:
    seconds, needed = drives * _SECONDS_A_DRIVE, ["pinocchio"] if robot == "arm" else []
    if not _has("round trip", "ocular_safety.msg", "rclpy", "pybullet_data", *needed):
        return []
    if robot == "arm":
        from ocular_safety.ros.arm_rate import arm_rate

        return [arm_rate(seconds / 4)]
    from ocular_safety.ros.round_trip import round_trip

    return [round_trip(seconds / 2, show_progress, is_busy) for is_busy in (False, True)]


def _has(what: str, *modules: str) -> bool:
    try:
        for module in modules:
            importlib.import_module(module)
    except ModuleNotFoundError as error:
        say(f"No {what}, since {error.name} is missing: install the extra 'demo'.")
        return False
    return True


def _print_rows(rows: list[dict[str, Any]]) -> None:
    print_table(rows, _COLUMNS)
    for row in rows:
        if "answered_share" in row:
            sent, share = row["sent_hz"], row["answered_share"]
            print(f"Of {sent:.0f} commands a second, the arm's node answered {share:.1%}.")
        if "max_us" in row:
            print(
                "The worst {case} took {max_us:.0f} µs; the peer's, {peer_max_us:.0f}.".format(
                    **row
                )
            )


def _soak(minutes: float, as_json: bool) -> None:
    if not 0.0 < minutes <= _LONGEST_SOAK:
        raise InputError(f"--soak needs minutes above 0 and up to {_LONGEST_SOAK:g}")
    from ocular_safety.ros.round_trip import soak

    result = soak(minutes, show_progress)
    if as_json:
        print_json(result)
        return
    times = result["seconds"]
    shown = {str(index): index for index in (part * (len(times) - 1) // 5 for part in range(6))}
    rows: list[dict[str, Any]] = [
        {"process": name} | {key: sizes[index] for key, index in shown.items()}
        for name, sizes in result["memory_mb"].items()
    ]
    columns = {key: (f"{times[index]:.0f} s", ".1f") for key, index in shown.items()}
    print_table(rows, {"process": ("memory (MB)", "")} | columns)
    _print_rows([result["latency"]])
    print("{laps} laps and {collisions} collisions in {minutes:g} minutes.".format(**result))
