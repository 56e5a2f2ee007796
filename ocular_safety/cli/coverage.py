"""`coverage`: a bundle against new logs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ocular_safety.cli.arm_calibration import check_arm_coverage
from ocular_safety.cli.calibrate import Logs
from ocular_safety.cli.common import (
    AsJson,
    Namespace,
    print_rows,
    say,
    show_progress,
)
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

COLUMNS = {
    "floor": ("floor", ""),
    "speeds": ("speeds", ""),
    "stops": ("stops", "d"),
    "coverage": ("covered", ".1%"),
    "least": ("at least", ".1%"),
    "most": ("at most", ".1%"),
    "verdict": ("verdict", ""),
}


@app.command()
def coverage(
    bundle: Annotated[Path, typer.Argument(help="The bundle to check.")],
    logs: Logs,
    params: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="If its topics or risk have changed."),
    ] = None,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Count how many stops in new logs keep to a bundle. Fails if too many do not."""
    from pydantic import ValidationError

    from ocular_safety.bundle.files import bundle_for, read_bundle
    from ocular_safety.logs.reading import read_logs
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.parameters.schema import Parameters
    from ocular_safety.training.coverage import check_coverage
    from ocular_safety.training.remarks import describe_skipped

    opened = read_bundle(bundle)
    if opened.manifest.robot.kind == "arm":
        show_coverage(check_arm_coverage(bundle, logs, params, namespace), as_json)
        return
    if params:
        parameters = load_parameters(params, namespace, {"bundle": str(bundle.resolve())})
        bundle_for(parameters)
    else:
        manifest = opened.manifest
        try:
            parameters = Parameters.model_validate(
                {"robot": manifest.robot, "zones": {}, **manifest.settings}
            )
        except ValidationError:
            raise InputError(f"{bundle} does not name its topics: give --params") from None
        # Only a parameter file may name code.
        if any(source.converter for source in parameters.sources.values()):
            raise InputError(f"{bundle} was made with a converter: give --params")
    if not opened.has_camera:
        camera = parameters.camera.model_copy(update={"topic": ""})
        parameters = parameters.model_copy(update={"camera": camera})
    labels = list(opened.manifest.floors.values())
    read = read_logs(logs, parameters, namespace, labels, show_progress)
    result = check_coverage(opened, read, parameters, show_progress)
    for line in (*result["notes"], *describe_skipped(result["skipped"])):
        say(line)
    show_coverage(result, as_json)


def show_coverage(result: dict[str, Any], as_json: bool) -> None:
    from ocular_safety.training.coverage import BROKEN, holds

    print_rows(result, as_json, COLUMNS)
    if broken := dict.fromkeys(row["floor"] for row in result["rows"] if row["verdict"] == BROKEN):
        raise InputError(f"too many stops overran on {', '.join(broken)}: calibrate again")
    if not holds(result["rows"]):
        raise InputError("the bundle is calibrated for none of these stops, so they show nothing")
