"""`drive`: collects a log for `calibrate`, or finds `robot.braking` and `robot.latency`."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, Namespace, check_folder
from ocular_safety.cli.drive_runs import Request, run_identification, run_survey
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError

_SIM_AREA = 12.0, 5.0  # m


@app.command()
def drive(
    params: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The parameter file.", show_default=False)
    ] = None,
    area: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LENGTH WIDTH",
            help="The rectangle to stay in, m. The robot starts in its middle, facing along it.",
        ),
    ] = None,
    floor: Annotated[
        str, typer.Option(help="A name for the floor; dry, wet or ice in --sim.")
    ] = "",
    minutes: Annotated[float, typer.Option(min=0.05, max=600.0, help="How long to drive.")] = 10.0,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the log goes.")] = Path("logs"),
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A bag or .bundle whose stops need no repeating."),
    ] = None,
    identify: Annotated[
        bool, typer.Option("--identify", help="Print a cautious braking and latency instead.")
    ] = False,
    footprint: Annotated[
        str, typer.Option(metavar="CORNERS", help="For --identify, in place of a parameter file.")
    ] = "",
    sim: Annotated[bool, typer.Option("--sim", help="Drive the simulated robot.")] = False,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeats an earlier drive's random choices.")
    ] = None,
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Drive through the filter, inside an area, and log the stops that a calibration needs."""
    if footprint and not identify:
        raise InputError("--footprint is only for --identify")
    if not minutes > 0.0:
        raise InputError("--minutes needs a number")
    needed = {
        "--params FILE" + " or --footprint CORNERS" * identify: params or footprint,
        "--area LENGTH WIDTH": area,
        "--floor NAME": floor or identify,
    }
    if not sim and (missing := [name for name, given in needed.items() if not given]):
        raise InputError(f"a real robot needs {', '.join(missing)}; --sim drives the simulator")
    # In lower case, as `calibrate` reads FLOOR=PATH, so that Tiles and tiles are one floor.
    area, floor = area or _SIM_AREA, floor.lower() or "dry"
    request = Request(params, area, floor, 60.0 * minutes, sim, seed, namespace, as_json)
    if identify:
        run_identification(request, footprint)
    else:
        check_folder(out)
        run_survey(request, out, earlier or [])
