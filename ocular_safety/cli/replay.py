"""`replay`: what the filter would have done."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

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


@app.command()
def replay(
    bag: Annotated[Path, typer.Argument(help="A ROS 2 bag: its folder, .db3 or .mcap file.")],
    params: ParamsFile,
    plot: Annotated[Path, typer.Option(help="Where to save the plot.")] = Path("replay.png"),
    namespace: Namespace = "",
    as_json: AsJson = False,
) -> None:
    """Run a recording through the filter, without ROS, and plot what it would have changed."""
    check_suffix(plot, ".png", ".svg", ".pdf")
    from ocular_safety.evaluation import replay as replaying
    from ocular_safety.logs.bags import Bag
    from ocular_safety.parameters.files import load_any_parameters

    parameters = load_any_parameters(params, namespace)
    with Bag(bag) as opened:
        result = replaying.replay(opened, parameters, namespace, show_progress)
    summary = result.summary()
    summary["plot"] = None
    if importlib.util.find_spec("matplotlib"):
        from ocular_safety.reports.replay import save_replay_plot

        save_replay_plot(result, bag.resolve().name, plot)
        summary["plot"] = str(plot)
    else:
        say("There is no plot without Matplotlib: install the extra 'plot'.")
    if as_json:
        print_json(summary)
        return
    print(
        "{interventions} of {commands} commands on {command_topic} were changed.".format(**summary)
    )
    if rows := [{"cause": cause, "count": count} for cause, count in summary["causes"].items()]:
        print_table(rows, {"count": ("commands", "d"), "cause": ("cause", "")})
    if summary["plot"]:
        print(f"The plot is {plot}.")
