"""`bench`: the filter's speed, beside its fastest peer."""

from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    print_json,
    print_table,
    say,
    show_progress,
    sim_parameters,
)

_SIZES = 360, 1080


def bench(
    drives: Annotated[int, typer.Option(min=3, help="Random drives for each row.")] = 60,
    as_json: AsJson = False,
) -> None:
    """Time the whole step with a constraint active, beside CBFpy."""
    from ocular_safety.evaluation.bench import POINTS, SCANS, bench_step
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
            for case in (POINTS, SCANS)
        ]
    rows += bench_context(parameters, 5 * drives, show_progress)
    if as_json:
        print_json({"rows": rows})
        return
    columns = {
        "case": ("case", ""),
        "size": ("points", "d"),
        "p50_us": ("p50 (µs)", ".0f"),
        "p99_us": ("p99 (µs)", ".0f"),
        "peer_p50_us": ("peer p50", ".0f"),
        "peer_p99_us": ("peer p99", ".0f"),
        "peer": ("peer", ""),
    }
    print_table(rows, columns)
