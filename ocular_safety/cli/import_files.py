"""`import`: a parameter file from the files that a Nav2 robot already has."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, Namespace, print_json, say
from ocular_safety.cli.groups import app


@app.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="As in ROS, a later file overrides an earlier one."),
    ],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Supply or override a parameter."),
    ] = None,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Print a parameter file made from Nav2, ros2_control and twist_mux files."""
    from ocular_safety.importing import importer, rendering
    from ocular_safety.importing.assignments import read_assignments

    draft = importer.import_files(files, read_assignments(assignments or ()), namespace)
    text = rendering.render(draft)
    if as_json:
        print_json(
            {
                "parameters": {name: found.value for name, found in draft.values.items()},
                "origins": {name: found.origin for name, found in draft.values.items()},
                "warnings": draft.warnings,
                "not_carried_over": draft.not_carried,
                "wiring": draft.wiring,
                "file": text,
            }
        )
        return
    sys.stdout.buffer.write(text.encode())  # YAML is UTF-8, whatever the locale
    if not sys.stdout.isatty():  # else the file's own comments are on the screen already
        for title, items in rendering.notes(draft).items():
            say("\n  - ".join([f"{title}:", *items]))
