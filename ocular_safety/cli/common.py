"""What the commands share: options, and the way results and progress are shown."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ocular_safety.errors import InputError

if TYPE_CHECKING:
    from ocular_safety.parameters.schema import Parameters

Columns = Mapping[str, tuple[str, str]]  # each key's heading and format
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
ParamsFile = Annotated[Path, typer.Option("--params", metavar="FILE", help="The parameter file.")]
FirstSeed = Annotated[int, typer.Option(min=0, max=500_000, help="The first of the seeds.")]
Namespace = Annotated[str, typer.Option(help="The robot's ROS namespace.")]


def sim_parameters() -> "Parameters":
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.resources import resource

    return load_parameters(resource("config/sim.yaml"))


def check_suffix(file: Path, *suffixes: str) -> None:
    """Before any work, so that a slip of the hand overwrites no bag or parameter file."""
    if file.suffix.lower() not in suffixes or file.is_dir():
        raise InputError(f"{file} needs to be a file name that ends in {' or '.join(suffixes)}")
    check_folder(file.parent)


def check_folder(folder: Path) -> None:
    """It need not exist yet. Checked before any work, which would be lost otherwise."""
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, where a folder is needed")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"the folder {nearest} cannot be written to")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show_progress(items: Iterable[Any], title: str, total: int) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    if not sys.stderr.isatty():
        say(f"{title}...")
        return items
    return track(items, title, total, console=Console(stderr=True), refresh_per_second=2)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def print_rows(result: Mapping[str, Any], as_json: bool, columns: Columns, *remarks: str) -> None:
    """All of a result as JSON, or else its "rows" as a table, and then the remarks."""
    if as_json:
        print_json(result)
        return
    print_table(result["rows"], columns)
    for line in remarks:
        print(line)


def print_table(rows: Sequence[Mapping[str, Any]], columns: Columns) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headings = (
        Column(text, justify="right" if form else "left", overflow="fold")
        for text, form in columns.values()
    )
    table = Table(*headings, box=box.SIMPLE_HEAD, collapse_padding=True)
    for row in rows:
        table.add_row(
            *(
                Text("-" if row[key] is None else format(row[key], form))
                for key, (_, form) in columns.items()
            )
        )
    Console().print(table)
