"""`evaluate`: closed-loop campaigns against rivals and ablations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError
from ocular_safety.files import user_cache

if TYPE_CHECKING:
    from ocular_safety.evaluation.campaign.runner import Setup

OwnRobot = Annotated[
    Path | None,
    typer.Option("--params", metavar="FILE", help="Your robot's, in place of the simulated one's."),
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of local cores.")
]
Suites = Annotated[list[str] | None, typer.Option(help="A suite's name or file; may be repeated.")]
DataFolder = Annotated[
    Path | None, typer.Option(envvar="OCULAR_DATA", help="The folder that holds barn/ and maps/.")
]
_COLUMNS = {
    "suite": ("suite", ""),
    "filter": ("filter", ""),
    "runs": ("runs", "d"),
    "collisions": ("collisions", "d"),
    "arrived": ("arrived", "d"),
    "mean_time": ("time (s)", ".2f"),
}
_LOSS_COLUMNS = {
    "suite": ("suite", ""),
    "filter": ("against", ""),
    "their_loss": ("its loss (s)", ".2f"),
    "our_loss": ("ours (s)", ".2f"),
    "loss_ratio": ("ratio", ".2f"),
    "loss_ratio_on_route": ("on route", ".2f"),
    "time_ratio": ("total time", ".3f"),
}
_GROUPS = (
    (False, True, "Within the promise"),
    (False, False, "Outside the promise"),
    (True, True, "Ablations, within the promise"),
    (True, False, "Ablations, outside the promise"),
)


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
    report: Annotated[Path | None, typer.Option(help="Write the report to this .html.")] = None,
    suite: Suites = None,
    replay: Annotated[
        Path | None, typer.Option(help="Run a saved scenario, or a folder of them.")
    ] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Only this filter; may be repeated.")
    ] = None,
    runs: Annotated[int | None, typer.Option(min=1, max=100_000, help="Of each suite.")] = None,
    seed: FirstSeed = 0,
    data: DataFolder = None,
    cache: Annotated[
        Path | None, typer.Option(help="Keeps finished runs, in place of ~/.cache.")
    ] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Run the suites in the simulator. Started again, it goes on where it ended."""
    from ocular_safety.evaluation.campaign import summary
    from ocular_safety.evaluation.campaign.campaign import Selection, plan_campaign, run_campaign
    from ocular_safety.evaluation.campaign.store import open_store
    from ocular_safety.evaluation.campaign.suites import load_suites, replay_suite
    from ocular_safety.evaluation.planar import comparison
    from ocular_safety.evaluation.planar.filters import ABLATIONS
    from ocular_safety.reports.campaign import save_report
    from ocular_safety.simulation.parallel import on_cluster

    if report:
        check_suffix(report, ".html")
    suites = load_suites(suite or ()) if suite or not replay else {}
    if replay:
        suites["replay"] = replay_suite(replay)
    selection = Selection(quick, runs, seed, filters or ())
    plan = plan_campaign(suites, load_setup(params, data), selection)
    for line in plan.notes + [f"Skipping {name}: {why}" for name, why in plan.skipped.items()]:
        say(line)
    with open_store(cache or user_cache()) as store, on_cluster(cluster):
        results = run_campaign(plan, store, show_progress)
    if report:
        save_report(plan, results, report)
    rows = summary.rows(results)
    losses = [row for name in plan.suites for row in comparison.time_lost(results, name)]
    if as_json:
        more = {"details": summary.details(results), "coverage": comparison.coverage(results)}
        print_json({"rows": rows, "time_lost": losses, **more, "skipped": plan.skipped})
        return
    for is_ablation, counts, title in _GROUPS:
        kind = is_ablation, counts
        if own := [
            row for row in rows if (row["filter"] in ABLATIONS, row["within_promise"]) == kind
        ]:
            print(title)
            print_table(own, _COLUMNS)
    if losses:
        print("Time lost, against an unfiltered run with the obstacles removed")
        print_table(losses, _LOSS_COLUMNS)
