"""`reproduce pedestrians` and `reproduce mpc`: regions around real people's paths."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ocular_safety.cli.common import AsJson, print_json, print_table, show_progress
from ocular_safety.cli.groups import reproduce
from ocular_safety.errors import InputError

if TYPE_CHECKING:
    from ocular_safety.records.walks import Walk

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A file for each scene: frame, person, x, y.")
]
_COVERAGE = {
    "scene": ("held out", ""),
    "paths": ("paths", "d"),
    "coverage": ("coverage", ".1%"),
    "radius": ("radius (m)", ".2f"),
    "fixed_coverage": ("not online", ".1%"),
    "union_coverage": ("union bound", ".1%"),
    "union_radius": ("its radius", ".2f"),
}
_FEASIBILITY = {
    "regions": ("regions", ""),
    "infeasible": ("infeasible", "d"),
    "too_near": ("too near", "d"),
    "too_near_otherwise": ("too near where they failed", "d"),
}


def _scenes(folder: Path) -> "dict[str, list[Walk]]":
    from ocular_safety.logs.walks import read_walks, scene_files

    files = scene_files(folder)
    if len({file.stem for file in files}) < len(files):
        raise InputError(f"two scenes in {folder} have the same name")
    return {file.stem: read_walks(file) for file in files}


@reproduce.command()
def pedestrians(
    folder: Folder,
    model: Annotated[
        Path | None, typer.Option(help="An ONNX model, in place of constant velocity.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Cover 90 % of people's whole paths, with each scene held out."""
    from ocular_safety.dynamics.path_model import PathModel, constant_velocity
    from ocular_safety.studies.pedestrians.coverage import leave_one_out

    rows = leave_one_out(_scenes(folder), PathModel(model).predict if model else constant_velocity)
    if as_json:
        keys = "scene", "coverage", "radius"
        print_json({"rows": [{key: row[key] for key in keys} for row in rows]})
    else:
        print_table(rows, _COVERAGE)


@reproduce.command()
def mpc(
    folder: Folder,
    missions: Annotated[int, typer.Option(min=1, help="At most so many.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="Of the split into thirds.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Plan among recorded people, with all regions so far and with the newest only."""
    from ocular_safety.studies.pedestrians.feasibility import compare_mpcs

    result = compare_mpcs(_scenes(folder), missions, seed, show_progress)
    if as_json:
        print_json(result)
        return
    print(
        "The regions held in {coverage:.1%} of {missions} missions. {started} had a first plan, "
        "and in {held} of those the regions held:".format(**result)
    )
    print_table(result["rows"], _FEASIBILITY)
