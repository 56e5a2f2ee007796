"""`check`: validates a parameter file."""

import pkgutil
from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, Namespace, print_rows
from ocular_safety.cli.groups import app


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="The parameter file.")],
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Validate parameters, and print stopping distances and the sensor range they need."""
    from ocular_safety.parameters.files import load_any_parameters
    from ocular_safety.parameters.kinds import kind_of
    from ocular_safety.stack.checks import checked_node_names

    parameters = load_any_parameters(file, namespace)
    checked_node_names(parameters)
    report = pkgutil.resolve_name(kind_of(parameters).stops)(parameters)
    if not as_json:
        print(f"{file} is valid.")
    print_rows(report.result, as_json, report.columns, *report.remarks)
