"""`randomize`: from a robot's logs to simulated worlds that answer as it may."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.calibrate import Logs
from ocular_safety.cli.common import Namespace, ParamsFile, check_folder, show_progress
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError


@app.command()
def randomize(
    logs: Logs,
    params: ParamsFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder.")] = Path("worlds"),
    world: Annotated[Path | None, typer.Option(help="The layout; the demo's if not.")] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, help="How many worlds.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Of the draws.")] = 0,
    namespace: Namespace = "",
) -> None:
    """Fit a model to logs, and write simulated worlds drawn from its confidence ellipsoid."""
    check_folder(output)
    if any(output.glob("*")):
        raise InputError(f"{output} needs to be a new or empty folder")
    import yaml

    from ocular_safety.files import write_atomically
    from ocular_safety.logs.reading import read_logs
    from ocular_safety.parameters.files import load_parameters
    from ocular_safety.resources import resource
    from ocular_safety.simulation.world import load_world
    from ocular_safety.training.model.randomization import draw_worlds
    from ocular_safety.training.pipeline import calibrate_logs

    layout = load_world(world or resource("sim/worlds/ice.yaml"))
    parameters = load_parameters(params, namespace)
    read = read_logs(logs, parameters, namespace, [], show_progress)
    findings = calibrate_logs(read, parameters, progress=show_progress)
    assert findings.fitted  # only a user's own model is not fitted
    floors = [floor.name for floor in findings.floors]
    for number, drawn in enumerate(draw_worlds(findings.fitted, floors, layout, count, seed)):
        text = yaml.safe_dump(drawn.model_dump(mode="json"), default_flow_style=None)
        write_atomically(output / f"{number:03}.yaml", text.encode())
    print(f"Wrote {count} worlds to {output}, from logs of {', '.join(floors)}.")
