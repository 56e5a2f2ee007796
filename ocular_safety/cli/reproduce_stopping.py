"""`reproduce wall`, `stops` and `faults`: the filter's figures in the simulator."""

from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    FirstSeed,
    print_rows,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import reproduce


@reproduce.command()
def wall(
    runs: Annotated[int, typer.Option(min=1, max=100_000)] = 100,
    seed: FirstSeed = 0,
    as_json: AsJson = False,
) -> None:
    """Collisions and time lost on random courses that end 0.3 m from a wall."""
    from ocular_safety.evaluation.experiments.wall import wall_campaign

    result = wall_campaign(sim_parameters(), range(seed, seed + runs), show_progress)
    columns = {
        "filter": ("filter", ""),
        "runs": ("runs", "d"),
        "collisions": ("collisions", "d"),
        "arrived": ("arrived", "d"),
        "mean_time": ("time (s)", ".2f"),
        "time_lost": ("lost (s)", ".2f"),
    }
    ratio = "Calibrated, it loses {time_lost_ratio:.2f} of what robot.braking alone loses."
    print_rows(result, as_json, columns, ratio.format(**result))


@reproduce.command()
def stops(
    count: Annotated[int, typer.Option(min=1, max=100_000)] = 2100,
    seed: FirstSeed = 0,
    as_json: AsJson = False,
) -> None:
    """The share of held-out abrupt stops that stay inside what was calibrated."""
    from ocular_safety.evaluation.experiments.stops import stop_campaign

    result = stop_campaign(sim_parameters(), range(seed, seed + count), show_progress)
    columns = {
        "floor": ("floor", ""),
        "stops": ("stops", "d"),
        "within_threshold": ("within the threshold", ".1%"),
        "inside_envelope": ("inside the envelope", ".1%"),
        "worst_overrun": ("worst overrun (m)", ".3f"),
    }
    print_rows(result, as_json, columns, f"The target is {1.0 - result['risk']:.1%}.")


@reproduce.command()
def faults(
    runs: Annotated[int, typer.Option(min=1, max=100_000)] = 1000,
    seed: FirstSeed = 0,
    as_json: AsJson = False,
) -> None:
    """Collisions and arrivals when an input, a slow node, the clock or the solver fails."""
    from ocular_safety.evaluation.experiments.faults import fault_campaign

    result = fault_campaign(sim_parameters(), range(seed, seed + runs), show_progress)
    columns = {name: (name, "d") for name in ("runs", "collisions", "resumed", "arrived")}
    failed = f"Seeds that collided or did not resume: {result['failed_seeds'] or 'none'}"
    print_rows(result, as_json, {"fault": ("fault", ""), **columns}, failed)
