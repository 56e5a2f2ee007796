"""`demo`: the same careless controller on ice, with and without the filter."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    check_suffix,
    print_json,
    print_table,
    say,
    sim_parameters,
)
from ocular_safety.cli.groups import app


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="Where to save the animation.")] = Path("demo.gif"),
    world: Annotated[Path | None, typer.Option(help="A world file of your own.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the friction and the noise.")] = 0,
    gui: Annotated[bool, typer.Option("--gui", help="Watch in PyBullet's window.")] = False,
    as_json: AsJson = False,
) -> None:
    """Drive a simulated robot at a wall on ice, with and without the filter."""
    check_suffix(out, ".gif")
    from ocular_safety.reports.demo import save_animation
    from ocular_safety.resources import resource
    from ocular_safety.ros.demo import run_demo
    from ocular_safety.simulation.world import load_world

    file, world = resource("config/sim.yaml"), world or resource("sim/worlds/ice.yaml")
    layout = load_world(world)
    say("Driving without the filter...")
    unfiltered = run_demo(file, world, seed, gui, is_filtered=False)
    say("Driving with it...")
    filtered = run_demo(file, world, seed, gui, is_filtered=True)
    titled = {"Without the filter": unfiltered, "With ocular_safety": filtered}
    save_animation(titled, layout, sim_parameters(), out)
    results = {"filtered": filtered.summary(), "unfiltered": unfiltered.summary()}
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
