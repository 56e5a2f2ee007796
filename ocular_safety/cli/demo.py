"""`demo`: the same careless controller, with and without the filter."""

import pkgutil
from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, check_suffix, print_json, print_table, say
from ocular_safety.cli.groups import app
from ocular_safety.errors import InputError
from ocular_safety.ros import demos

_SCENARIOS = [module.name for module in pkgutil.iter_modules(demos.__path__)]


@app.command()
def demo(
    scenario: Annotated[str, typer.Option(help=f"One of: {', '.join(_SCENARIOS)}.")] = "ice",
    out: Annotated[Path, typer.Option(help="Where to save the animation.")] = Path("demo.gif"),
    world: Annotated[
        Path | None, typer.Option(help="A world file of your own; for crowd, a recording.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the friction and the noise.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Watch in PyBullet's window.")] = False,
    as_json: AsJson = False,
) -> None:
    """Drive a simulated robot carelessly, with and without the filter."""
    check_suffix(out, ".gif")
    if scenario not in _SCENARIOS:
        raise InputError(f"--scenario needs {' or '.join(_SCENARIOS)}, not {scenario!r:.80}")
    show = pkgutil.resolve_name(f"{demos.__name__}.{scenario}:show")
    results = show(demos.Request(out, world, seed, gui, say))
    if as_json:
        print_json({**results, "animation": str(out)})
        return
    columns = {
        "run": ("run", ""),
        "collisions": ("collisions", "d"),
        "impact_speed": ("impact (m/s)", ".2f"),
        "reached_goal": ("reached the goal", ""),
        "duration": ("time (s)", ".1f"),
    }
    print_table([{"run": name, **summary} for name, summary in results.items()], columns)
    print(f"The animation is {out}.")
