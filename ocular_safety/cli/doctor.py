"""`doctor`: what is wrong with a live graph."""

import dataclasses
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, Namespace, ParamsFile, print_json, say
from ocular_safety.cli.groups import app
from ocular_safety.cli.signals import require_ros


@app.command()
def doctor(
    params: ParamsFile,
    namespace: Namespace = "",
    seconds: Annotated[
        float, typer.Option(min=0.5, max=60.0, help="How long to listen; twice that if need be.")
    ] = 3.0,
    as_json: AsJson = False,
) -> None:
    """Listen to the running robot, and name what would stop the filter or get past it."""
    from ocular_safety.parameters.files import load_any_parameters

    parameters = load_any_parameters(params, namespace)
    require_ros()
    from ocular_safety.ros.doctor.diagnosis import diagnose
    from ocular_safety.ros.doctor.survey import take_survey

    survey = take_survey(parameters, namespace, seconds)
    findings, is_running = diagnose(parameters, survey), survey.shows_filter
    if as_json:
        listed = list(map(dataclasses.asdict, findings))
        print_json({"healthy": not findings, "filter_running": is_running, "findings": listed})
    else:
        for finding in findings:
            print(f"{finding.kind}: {finding.problem}\n  {finding.remedy}")
        if not findings:
            print("Nothing is wrong.")
        print("The filter is running." if is_running else "The filter is not running.")
    if findings:
        say(f"ocular-safety: found {len(findings)} {'problems' if findings[1:] else 'problem'}")
        raise typer.Exit(1)
