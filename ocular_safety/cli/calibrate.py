"""`calibrate`: from a robot's logs to a bundle and a report."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.arm_calibration import calibrate_arm, show_classes
from ocular_safety.cli.calibration_files import before_writing, write_calibration
from ocular_safety.cli.common import (
    AsJson,
    Namespace,
    ParamsFile,
    check_suffix,
    print_json,
    print_table,
    say,
    show_progress,
)
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

Logs = Annotated[
    list[str],
    typer.Argument(metavar="LOG...", help="Bags or CSV files. FLOOR=PATH names a log's floor."),
]
_COLUMNS = {
    "floor": ("floor", ""),
    "stops": ("stops", "d"),
    "scored_stops": ("scored", "d"),
    "calibrated_speed": ("calibrated to, m/s", ".2f"),
    "braking": ("braking, m/s²", ".2f"),
    "stopping_distance": ("stop from top speed, m", ".2f"),
}


@app.command()
def calibrate(
    logs: Logs,
    params: ParamsFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The bundle to write.")] = Path(
        "robot.bundle"
    ),
    report: Annotated[Path | None, typer.Option(help="The page; beside the bundle if not.")] = None,
    confidence: Annotated[
        float, typer.Option(min=0.0, max=0.9999, help="With which each leaf keeps to the risk.")
    ] = 0.0,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=NUMBER", help="A floor in the labels."),
    ] = None,
    autoencoder: Annotated[bool, typer.Option(help="Learn the floors' looks by PyTorch.")] = False,
    model: Annotated[Path | None, typer.Option(help="Your own ONNX dynamics model.")] = None,
    step: Annotated[float, typer.Option(min=0.005, max=0.5, help="What it predicts, s.")] = 0.05,
    latency: Annotated[
        float | None, typer.Option(min=0.0, max=2.0, help="Before a command reaches your model, s.")
    ] = None,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Fit a model to the stops in logs, calibrate it, and write a bundle and a report."""
    check_suffix(output, ".bundle")
    report = report or output.with_suffix(".html")
    check_suffix(report, ".html")
    labels = _labels(label or [])
    from ocular_safety.logs.reading import read_logs
    from ocular_safety.parameters.arm import ArmParameters
    from ocular_safety.parameters.files import load_any_parameters
    from ocular_safety.parameters.validation import wheeled_only
    from ocular_safety.reports.calibration import calibration_page
    from ocular_safety.training import pipeline
    from ocular_safety.training.remarks import describe_skipped
    from ocular_safety.training.vision import encoder, looks

    given = load_any_parameters(params, namespace)
    if isinstance(given, ArmParameters):
        if labels or autoencoder or model:
            raise InputError("--label, --autoencoder and --model do not apply to an arm")
        show_classes(calibrate_arm(given, logs, output, report, confidence, namespace), as_json)
        return
    parameters = wheeled_only(given)
    if autoencoder:
        encoder.require_pytorch()
    make_encoder = encoder.train_encoder if autoencoder else looks.share_encoder
    own_model = model.read_bytes() if model else None
    options = pipeline.Options(confidence, labels, make_encoder, step, own_model, latency)
    with before_writing(output):
        read = read_logs(logs, parameters, namespace, list(labels.values()), show_progress)
        findings = pipeline.calibrate_logs(read, parameters, options, show_progress)
        findings.check()
        summary, page = findings.summary(), calibration_page(findings)
    written = write_calibration(findings.bundle, page, output, report)

    for line in (*summary["notes"], *describe_skipped(findings.skipped), *findings.advice):
        say(line)
    if as_json:
        print_json(written | summary)
    else:
        print_table(summary["floors"], _COLUMNS)
        print(f"The latency is {summary['latency']:.3f} s. Wrote {output} and {report}.")


def _labels(given: list[str]) -> dict[str, int]:
    labels: dict[str, int] = {}
    for name, _, number in (each.partition("=") for each in given):
        is_label = number.isdecimal() and int(number) < 255 and int(number) not in labels.values()
        if not name or name in labels or not is_label:
            raise InputError("each --label needs a NAME=NUMBER of its own, from 0 to 254")
        labels[name] = int(number)
    return labels
