"""What `calibrate` and `coverage` do for an arm, and `rebuild-arm-bundle`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ocular_safety.cli.calibration_files import before_writing, write_calibration
from ocular_safety.cli.common import AsJson, check_suffix, print_json, print_table, show_progress
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

if TYPE_CHECKING:
    from ocular_safety.parameters.arm import ArmParameters

_CLASSES = {
    "floor": ("payload", ""),
    "scored_stops": ("scored stops", "d"),
    "threshold": ("threshold", ".2f"),
    "untried_joints": ("never stopped from top speed", ""),
}


def calibrate_arm(
    parameters: "ArmParameters",
    logs: list[str],
    output: Path,
    report: Path,
    confidence: float,
    namespace: str,
) -> dict[str, Any]:
    from ocular_safety.logs.arm_stops import read_stops
    from ocular_safety.reports.arm_calibration import arm_calibration_page
    from ocular_safety.training.arm_bundle import describe_classes, make_arm_bundle

    with before_writing(output):
        stops = read_stops(parameters, map(Path, logs), namespace)
        bundle = make_arm_bundle(parameters, stops, [Path(log).name for log in logs], confidence)
        summary = {"stops": len(stops), "floors": describe_classes(bundle, parameters)}
        page = arm_calibration_page(bundle, parameters, summary)
    return write_calibration(bundle, page, output, report) | summary


def check_arm_coverage(
    bundle: Path, logs: list[str], params: Path | None, namespace: str
) -> dict[str, Any]:
    from ocular_safety.bundle.files import bundle_for
    from ocular_safety.logs.arm_stops import read_stops
    from ocular_safety.parameters.files import load_any_parameters
    from ocular_safety.training.arm_bundle import arm_coverage

    if params is None:
        raise InputError(f"{bundle} is an arm's, and does not name its topics: give --params")
    parameters: Any = load_any_parameters(params, namespace, {"bundle": str(bundle.resolve())})
    opened = bundle_for(parameters)
    return arm_coverage(opened, read_stops(parameters, map(Path, logs), namespace), parameters.risk)


def show_classes(result: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print_table(result["floors"], _CLASSES)
        print("Wrote {bundle} and {report}, from {stops} stops.".format(**result))


@app.command()
def rebuild_arm_bundle(
    arm: Annotated[str, typer.Argument(help="panda or iiwa.")],
    out: Annotated[Path, typer.Argument(help="The bundle to write.")],
    stops: Annotated[int, typer.Option(min=500, max=100_000, help="To calibrate on.")] = 3000,
    fresh: Annotated[int, typer.Option(min=10, max=100_000, help="Stops to check it on.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """Stop a simulated arm with random payloads, calibrate from its sensors, and check."""
    check_suffix(out, ".bundle")
    from ocular_safety.bundle.files import write_bundle
    from ocular_safety.cli.coverage import show_coverage
    from ocular_safety.simulation.arm.scenes import ARMS, simulated_arm
    from ocular_safety.training.arm_bundle import arm_coverage, make_arm_bundle, simulated_stops

    if arm not in ARMS:
        raise InputError(f"ARM needs {' or '.join(ARMS)}, not {arm!r:.80}")
    parameters = simulated_arm(arm)
    bundle = make_arm_bundle(parameters, simulated_stops(parameters, stops, show_progress), [])
    write_bundle(bundle, out)
    later = simulated_stops(parameters, fresh, show_progress, 0)
    show_coverage(arm_coverage(bundle, later, parameters.risk), as_json)
