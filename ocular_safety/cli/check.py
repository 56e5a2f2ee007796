"""`check`: validates a parameter file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ocular_safety.cli.common import AsJson, Namespace, print_json, print_table
from ocular_safety.cli.groups import app


@app.command()
def check(
    file: Annotated[Path, typer.Argument(help="The parameter file.")],
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Validate parameters, and print stopping distances and the sensor range they need."""
    from ocular_safety.parameters.files import load_any_parameters
    from ocular_safety.parameters.schema import Parameters
    from ocular_safety.stack.checks import checked_node_names

    parameters = load_any_parameters(file, namespace)
    checked_node_names(parameters)
    if not isinstance(parameters, Parameters):
        _check_arm(file, parameters, as_json)
        return
    from ocular_safety.evaluation.distances import stopping_distances

    result = stopping_distances(parameters)
    if as_json:
        print_json(result)
        return
    print(f"{file} is valid.")
    columns = {
        "floor": ("floor", ""),
        "speed": ("speed (m/s)", ".2f"),
        "stopping_distance": ("stopping distance (m)", ".2f"),
        "envelope": ("envelope (m)", ".2f"),
        "sensor_range": ("sensor range (m)", ".2f"),
    }
    print_table(result["rows"], columns)
    print(f"Full speed needs a sensor range of {result['sensor_range']:.2f} m from the base frame.")
    for line in result["notes"]:
        print(line)


def _check_arm(file: Path, parameters: Any, as_json: bool) -> None:
    from ocular_safety.evaluation.arm_stopping import arm_stops

    result = arm_stops(parameters)
    if as_json:
        print_json(result)
        return
    print(f"{file} is valid.")
    columns = {
        "payload": ("payload", ""),
        "joint": ("joint", ""),
        "speed": ("speed (rad/s)", ".2f"),
        "envelope": ("envelope (rad)", ".2f"),
        "is_calibrated": ("calibrated", ""),
    }
    print_table(result["rows"], columns)
    print(
        f"{result['spheres']} spheres hold the arm. "
        f"On its outer half they stand out by up to {result['bulge']:.3f} m."
    )
