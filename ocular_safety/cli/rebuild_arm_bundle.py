"""`rebuild-arm-bundle`: the bundle of a simulated arm."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, check_suffix, print_json, print_table, show_progress
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

COVERAGE = {
    "payload": ("payload", ""),
    "threshold": ("threshold", ".2f"),
    "stops": ("stops", "d"),
    "covered": ("within it", "d"),
}


@app.command()
def rebuild_arm_bundle(
    arm: Annotated[str, typer.Argument(help="panda or iiwa.")],
    out: Annotated[Path, typer.Argument(help="The bundle to write.")],
    stops: Annotated[int, typer.Option(min=500, max=100_000, help="To calibrate on.")] = 3000,
    fresh: Annotated[int, typer.Option(min=0, max=100_000, help="Stops to check it on.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """Stop a simulated arm with random payloads, calibrate from its sensors, and check."""
    check_suffix(out, ".bundle")
    from ocular_safety.bundle.files import write_bundle
    from ocular_safety.simulation.arm.scenes import ARMS, simulated_arm
    from ocular_safety.training.arm_bundle import arm_coverage, make_arm_bundle, simulated_stops

    if arm not in ARMS:
        raise InputError(f"ARM needs {' or '.join(ARMS)}, not {arm!r:.80}")
    parameters = simulated_arm(arm)
    bundle = make_arm_bundle(parameters, simulated_stops(parameters, stops, show_progress), [])
    write_bundle(bundle, out)
    rows = arm_coverage(
        bundle, simulated_stops(parameters, fresh, show_progress, 0), parameters.risk
    )
    if as_json:
        print_json({"bundle": str(out), "fresh": rows})
    else:
        print(f"Wrote {out}. Of fresh stops:")
        print_table(rows, COVERAGE)
