"""`calibrate-contact`: a conformal bound on the error of an arm's predicted force."""

import math
from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, Namespace, print_json, show_progress
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError


@app.command()
def calibrate_contact(
    bags: Annotated[list[Path] | None, typer.Argument(help="With the arm's contacts.")] = None,
    params: Annotated[Path | None, typer.Option(metavar="FILE", help="The parameter file.")] = None,
    simulate: Annotated[
        int, typer.Option(min=0, max=100_000, help="So many simulated pegs, in place of both.")
    ] = 0,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Find contact.force_error for an arm, from bags of its contacts."""
    import numpy as np

    from ocular_safety.conformal.threshold import samples_needed, split_threshold
    from ocular_safety.logs.arm_contacts import read_contacts
    from ocular_safety.parameters.arm import ArmParameters
    from ocular_safety.parameters.files import load_any_parameters

    if simulate and not (bags or params):
        from ocular_safety.evaluation.peg_runs import peg_parameters, simulated_scores

        risk, scores = peg_parameters().risk, simulated_scores(simulate, show_progress)
    elif bags and params and not simulate:
        parameters = load_any_parameters(params, namespace)
        if not isinstance(parameters, ArmParameters):
            raise InputError(f"{params}: robot.kind needs to be arm")
        risk, scores = parameters.risk, read_contacts(parameters, bags, namespace)
    else:
        raise InputError("give bags and --params, or else --simulate")
    threshold = split_threshold(np.array(scores), risk)
    if threshold == math.inf:
        needs = f"a risk of {risk:g} needs {samples_needed(risk)}"
        raise InputError(f"there are {len(scores)} contacts, and {needs}")
    error = math.ceil(100.0 * threshold) / 100.0
    if as_json:
        print_json({"force_error": error, "contacts": len(scores), "risk": risk})
    else:
        print(f"contact.force_error: {error}\nFrom {len(scores)} contacts, at a risk of {risk:g}.")
