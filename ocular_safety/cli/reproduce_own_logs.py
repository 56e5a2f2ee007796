"""`reproduce own-logs`: from `drive` to a bundle, and whether that bundle holds."""

from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    print_rows,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import reproduce

_COLUMNS = {
    "floor": ("floor", ""),
    "scored_stops": ("scored", "d"),
    "more_stops": ("lacking", "d"),
    "fresh_stops": ("fresh", "d"),
    "coverage": ("covered", ".1%"),
    "calibrated_time": ("course, s", ".2f"),
    "declared_time": ("declared, s", ".2f"),
    "calibrated_collisions": ("hits", "d"),
}


@reproduce.command()
def own_logs(
    floor: Annotated[list[str] | None, typer.Option(help="Only these floors.")] = None,
    minutes: Annotated[float, typer.Option(min=0.5, max=600.0, help="On each floor.")] = 10.0,
    risk: Annotated[float, typer.Option(min=0.0001, max=0.5)] = 0.01,
    courses: Annotated[int, typer.Option(min=1, max=1000)] = 5,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    patchy: Annotated[bool, typer.Option(help="Friction varies within the hall.")] = False,
    elsewhere: Annotated[bool, typer.Option(help="Fresh stops in another hall.")] = False,
    askew: Annotated[bool, typer.Option(help="Fresh stops in another direction.")] = False,
    as_json: AsJson = False,
) -> None:
    """Calibrate from a drive with no camera or reference, then try fresh stops and courses."""
    from ocular_safety.evaluation.experiments.own_logs import try_own_logs
    from ocular_safety.simulation.world import FLOORS

    parameters = sim_parameters().model_copy(update={"risk": risk})
    floors, seconds = list(dict.fromkeys(floor or FLOORS)), 60.0 * minutes
    rows = try_own_logs(
        parameters, floors, seconds, courses, seed, patchy, elsewhere, askew, show_progress
    )
    print_rows({"rows": rows, "risk": risk}, as_json, _COLUMNS)
