"""`tune-crowd`: the Collision Monitor's best zones among people."""

from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, print_json, show_progress, sim_parameters
from ocular_safety.cli.groups import app
from ocular_safety.cli.reproduce_pedestrians import Folder

_FIRST_SEED = 1000  # the reported figures use the seeds below


@app.command()
def tune_crowd(
    folder: Folder,
    runs: Annotated[int, typer.Option(min=10, max=10_000, help="For each finalist.")] = 150,
    as_json: AsJson = False,
) -> None:
    """Tune the Collision Monitor for the suite `crowd`, and print the finalists."""
    from ocular_safety.evaluation.crowd.tuning import tune
    from ocular_safety.logs.walks import scene_files

    seeds = range(_FIRST_SEED, _FIRST_SEED + runs)
    rows = tune(sim_parameters(), scene_files(folder), seeds, show_progress)
    if as_json:
        print_json({"rows": rows})
        return
    for row in rows:
        print(
            "# {moving_contacts} moving contacts and {arrived} arrivals in {runs} runs.\n"
            "monitor: {monitor}".format(**row)
        )
