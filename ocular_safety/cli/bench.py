"""`bench`: the filter's speed, beside its fastest peer."""

import importlib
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
_SIZES = 360, 1080
_SECONDS_A_DRIVE = 2 / 3  # of the round trips, so that --drives scales every row
_COLUMNS = {
    "case": ("case", ""),
    "size": ("points", "d"),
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
    as_json: AsJson = False,
) -> None:
    """Time the step beside CBFpy, and the round trip over DDS beside a bare relay."""
    if soak is not None:
        _soak(soak, as_json)
        return
    # First, since a process in which JAX has started threads cannot safely fork.
    round_trips = _round_trips(drives * _SECONDS_A_DRIVE)
    from ocular_safety.evaluation.bench import CROWD, POINTS, SCANS, bench_step
    from ocular_safety.evaluation.bench_context import bench_context
    from ocular_safety.evaluation.cbfpy_peer import configurations

    parameters, rows = sim_parameters(), []
    for size in _SIZES:
        try:
            peers = configurations(parameters, size)
        except ModuleNotFoundError as error:
            say(f"No peer, since {error.name} is missing: pip install 'cbfpy[elastiqp]'")
            peers = {}
        rows += [
            bench_step(parameters, case, size, peers, drives, show_progress)
            for case in (POINTS, SCANS, CROWD)
        ]
    rows += bench_context(parameters, 5 * drives, show_progress)
    rows += round_trips
    if as_json:
        print_json({"rows": rows})
    else:
        _print_rows(rows)


def _round_trips(seconds: float) -> list[dict[str, Any]]:
    try:
        importlib.import_module("ocular_safety.msg")
        importlib.import_module("pybullet_data")
        from ocular_safety.ros.round_trip import round_trip
    except ModuleNotFoundError as error:
        say(f"No round trip, since {error.name} is missing: install the extra 'demo'.")
        return []
    return [round_trip(seconds / 2, show_progress, is_busy) for is_busy in (False, True)]


def _print_rows(rows: list[dict[str, Any]]) -> None:
    print_table(rows, _COLUMNS)
    for row in rows:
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
