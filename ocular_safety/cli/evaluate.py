"""`evaluate`: closed-loop campaigns against rivals and ablations."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    FirstSeed,
    print_json,
    print_table,
    say,
    show_progress,
    sim_parameters,
)
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

if TYPE_CHECKING:
    from ocular_safety.evaluation.campaign.runner import Setup

OwnRobot = Annotated[
    Path | None,
    typer.Option("--params", metavar="FILE", help="Your robot's, in place of the simulated one's."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of local cores.")
]
_COLUMNS = {
    "suite": ("suite", ""),
    "filter": ("filter", ""),
    "runs": ("runs", "d"),
    "collisions": ("collisions", "d"),
    "arrived": ("arrived", "d"),
    "mean_time": ("time (s)", ".2f"),
}


def load_setup(params: Path | None, data: Path | None = None) -> "Setup":
    from ocular_safety.evaluation.campaign.runner import Setup
    from ocular_safety.parameters.files import load_parameters

    if data and not data.is_dir():
        raise InputError(f"{data}, from --data or OCULAR_DATA, is no folder")
    parameters = load_parameters(params) if params else sim_parameters()
    return Setup(parameters, data and data.absolute(), is_own_robot=params is not None)


@app.command()
def evaluate(
    *,
    quick: Annotated[bool, typer.Option("--quick", help="A few runs of each suite.")] = False,
    params: OwnRobot = None,
    suite: Annotated[
        list[str] | None, typer.Option(help="A suite's name or file; may be repeated.")
    ] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Only this filter; may be repeated.")
    ] = None,
    runs: Annotated[int | None, typer.Option(min=1, max=100_000, help="Of each suite.")] = None,
    seed: FirstSeed = 0,
    data: Annotated[
        Path | None, typer.Option(envvar="OCULAR_DATA", help="The folder with barn/ and maps/.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(help="Where finished runs are kept.  [default: ~/.cache/...]")
    ] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Run the suites in the simulator. Started again, it goes on where it ended."""
    from ocular_safety.evaluation.campaign import summary
    from ocular_safety.evaluation.campaign.campaign import Selection, plan_campaign, run_campaign
    from ocular_safety.evaluation.campaign.store import open_store
    from ocular_safety.evaluation.campaign.suites import load_suites
    from ocular_safety.simulation.parallel import on_cluster

    selection = Selection(quick, runs, seed, filters or ())
    plan = plan_campaign(load_suites(suite or ()), load_setup(params, data), selection)
    for line in plan.notes + [f"Skipping {name}: {why}" for name, why in plan.skipped.items()]:
        say(line)
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    with open_store(cache or home / "ocular_safety") as store, on_cluster(cluster):
        results = run_campaign(plan, store, show_progress)
    rows = summary.rows(results)
    if as_json:
        print_json({"rows": rows, "details": summary.details(results), "skipped": plan.skipped})
        return
    for counts, title in ((True, "Within the promise"), (False, "Outside the promise")):
        if own := [row for row in rows if row["within_promise"] == counts]:
            print(title)
            print_table(own, _COLUMNS)
