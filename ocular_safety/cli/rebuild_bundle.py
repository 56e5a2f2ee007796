"""`rebuild-bundle`: the demo's bundle, from simulated driving."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, check_suffix, print_json, show_progress, sim_parameters
from ocular_safety.cli.groups import app


@app.command()
def rebuild_bundle(
    out: Annotated[Path, typer.Argument(help="The bundle to write.")],
    stops: Annotated[int, typer.Option(min=30, max=100_000, help="On each floor.")] = 1500,
    as_json: AsJson = False,
) -> None:
    """Stop the simulated robot on each floor, and calibrate from its sensors."""
    check_suffix(out, ".bundle")
    from ocular_safety.bundle.files import write_bundle
    from ocular_safety.training.pipeline import Options, calibrate_logs
    from ocular_safety.training.simulated.logs import LABELS, simulated_logs
    from ocular_safety.training.vision.encoder import require_pytorch, train_encoder

    require_pytorch()
    parameters, options = sim_parameters(), Options(labels=LABELS, make_encoder=train_encoder)
    logs = simulated_logs(parameters, stops, show_progress)
    bundle = calibrate_logs(logs, parameters, options, show_progress).bundle
    write_bundle(bundle, out)
    scored, leaves = len(bundle.stops.scores), bundle.partition.leaf_count
    if as_json:
        print_json({"bundle": str(out), "scored_stops": scored, "leaves": leaves})
    else:
        print(f"Wrote {out}, with {scored} scored stops in {leaves} leaves.")
