"""`falsify`: a search for scenarios in which the filter collides."""

import hashlib
from pathlib import Path
from typing import Annotated, Any

import typer

from ocular_safety.cli.common import (
    AsJson,
    FirstSeed,
    check_folder,
    print_rows,
    show_progress,
)
from ocular_safety.cli.evaluate import Cluster, DataFolder, OwnRobot, Suites, load_setup
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

_SUITES = "full_speed", "mid_turn", "seeker", "teleoperator"
_COLUMNS = {
    "suite": ("suite", ""),
    "seed": ("seed", "d"),
    "runs": ("runs", "d"),
    "clearance": ("least clearance (m)", ".3f"),
    "impact_speed": ("impact (m/s)", ".2f"),
    "scenario": ("saved as", ""),
}


@app.command()
def falsify(
    *,
    params: OwnRobot = None,
    suite: Suites = None,
    name: Annotated[str, typer.Option("--filter", help="The filter to search against.")] = "ocular",
    searches: Annotated[int, typer.Option(min=1, max=1000, help="In each suite.")] = 3,
    runs: Annotated[int, typer.Option(min=1, max=100_000, help="In each search, at most.")] = 64,
    seed: FirstSeed = 0,
    out: Annotated[Path, typer.Option(help="The folder for what it finds.")] = Path("violations"),
    export: Annotated[
        Path | None, typer.Option(help="A folder for logs that `calibrate` can fit on.")
    ] = None,
    data: DataFolder = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Search the suites' scenarios for collisions, and save each for `evaluate --replay`."""
    from ocular_safety.evaluation.campaign.suites import load_suites
    from ocular_safety.evaluation.planar import stand_in
    from ocular_safety.evaluation.planar.falsify import search
    from ocular_safety.evaluation.planar.filters import FREE
    from ocular_safety.evaluation.planar.recipe import Recipe
    from ocular_safety.evaluation.planar.scenario import save_scenario
    from ocular_safety.evaluation.planar.training_logs import export_violation
    from ocular_safety.simulation.parallel import on_cluster

    setup, jobs = load_setup(params, data), []
    if name not in (names := [each for each in Recipe.filters if each != FREE]):
        raise InputError(f"--filter needs one of {', '.join(names)}, not {name}")
    for folder in filter(None, (out, export)):
        check_folder(folder)
    for title, loaded in load_suites(suite or _SUITES).items():
        if not isinstance(recipe := loaded.settings, Recipe):
            raise InputError(f"the suite {title} draws no scenario that could be searched")
        recipe.inputs(setup)
        jobs += [(title, recipe, each) for each in range(seed, seed + searches)]
    rows: list[dict[str, Any]] = []
    with on_cluster(cluster):
        for title, recipe, each in show_progress(jobs, "Searching", len(jobs)):
            found = search(recipe, setup, name, each, runs)
            scenario, outcome, file, log = found.scenario, found.outcome, None, None
            if outcome.collided:
                mark = hashlib.sha256(scenario.model_dump_json().encode()).hexdigest()[:8]
                file = out / f"{title}-{mark}.yaml"
                save_scenario(scenario, file, f"{name} hit at {outcome.impact_speed:.2f} m/s.")
            if outcome.collided and export:
                log = export_violation(stand_in.simulated(setup.parameters), scenario, name, export)
            row = {
                "suite": title,
                "seed": each,
                "runs": found.runs,
                "collided": outcome.collided,
                "within_promise": stand_in.within_promise(setup.parameters, scenario.world),
                "clearance": outcome.measures["clearance"],
                "impact_speed": outcome.impact_speed,
            }
            rows.append(row | {"scenario": file and str(file), "log": log and str(log)})
    hits = [row for row in rows if row["collided"]]
    promised = sum(row["within_promise"] for row in hits)
    told = f"{len(hits)} of {len(rows)} searches found a collision, {promised} within the promise."
    print_rows({"rows": rows, "violations": len(hits)}, as_json, _COLUMNS, told)
