"""`ocular-safety reproduce warthog`."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, print_rows, show_progress
from ocular_safety.cli.groups import reproduce

_REGIONS = {
    "terrain": ("terrain", ""),
    "coverage": ("coverage", ".1%"),
    "radius": ("median radius, rad/s", ".3f"),
}


@reproduce.command()
def warthog(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The logs, as .csv.gz files.")],
    calibrated: Annotated[
        bool, typer.Option("--calibrated", help="Hold out steps of each terrain, not terrains.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--compare", help="Add other online methods, and none.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Predict a real robot's turning on terrain that was held out, at a 90 % target."""
    from ocular_safety.studies.warthog.calibrated import calibrated_terrains
    from ocular_safety.studies.warthog.logs import read_runs
    from ocular_safety.studies.warthog.unseen import unseen_terrains

    runs = read_runs(folder)
    if calibrated:
        rows = calibrated_terrains(runs, show_progress)
        columns = _REGIONS | {"kinematic_radius": ("kinematic model's", ".3f")}
    else:
        rows = unseen_terrains(runs, compare, show_progress)
        extra = {"method": ("method", ""), "loss": ("pinball loss", ".4f")}
        columns = _REGIONS | (extra if compare else {})
    print_rows({"rows": rows}, as_json, columns)
