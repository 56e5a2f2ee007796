"""`reproduce changes`: the stack on black ice, with a new load, with worn brakes, and pushed."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    FirstSeed,
    check_suffix,
    print_json,
    print_table,
    say,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import reproduce


@reproduce.command()
def changes(
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="For each change.")] = 200,
    seed: FirstSeed = 0,
    plot: Annotated[Path, typer.Option(metavar="FILE")] = Path("ocular-results/changes.png"),
    as_json: AsJson = False,
) -> None:
    """Coverage, detection and collisions when the floor or the robot changes in mid-run."""
    from ocular_safety.evaluation.experiments.changes.campaign import change_campaign
    from ocular_safety.reports.changes import save_changes_plot

    check_suffix(plot, ".png", ".svg")
    result = change_campaign(sim_parameters(), range(seed, seed + runs), show_progress)
    save_changes_plot(result, plot)
    say(f"The plot is in {plot}")
    if as_json:
        print_json(result)
        return
    case = {"change": ("change", ""), "setting": ("setting", "")}
    collisions = {
        "shown": ("shown in time", "d"),
        "collisions_once_shown": ("collided", "d"),
        "shown_in_final_stop": ("shown in the final stop", "d"),
        "collisions_in_final_stop": ("collided", "d"),
    }
    print_table(result["rows"], case | collisions)
    coverage = {f"coverage_{phase}": (phase, ".1%") for phase in ("before", "during", "after")}
    delays = {f"time_to_{verb}": (f"{verb} (s)", ".2f") for verb in ("detect", "recover")}
    print_table(result["rows"], case | coverage | delays)
    calm = result["unchanged"]
    print(
        f"With no change: {calm['false_alarms']} false alarms and {calm['collisions']} collisions "
        f"in {calm['hours']:.2f} hours."
    )
