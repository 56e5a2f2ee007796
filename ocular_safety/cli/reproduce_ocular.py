"""`ocular-safety reproduce ocular`."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, check_folder, print_json, say
from ocular_safety.cli.groups import reproduce


@reproduce.command()
def ocular(
    quick: Annotated[bool, typer.Option("--quick", help="Plan a few trials, not 30.")] = False,
    as_json: AsJson = False,
    out: Annotated[Path, typer.Option(help="The folder for pictures.")] = Path("ocular-results"),
    seed: Annotated[int, typer.Option(min=0, help="Seeds data, training and trials.")] = 0,
) -> None:
    """Calibrate from semantic images, and test on maps that were left out."""
    from ocular_safety.training.vision.encoder import require_pytorch

    check_folder(out)
    require_pytorch()
    from rich.console import Console

    from ocular_safety.reports import ocular as pictures
    from ocular_safety.reports import ocular_tables as tables
    from ocular_safety.studies.ocular.comparison import QUICK_TRIALS, TRIALS, compare
    from ocular_safety.studies.ocular.methods import DEFAULT_METHOD
    from ocular_safety.studies.ocular.sensitivity import PLANAR_MAPS, sensitivity

    results, cases = [], []
    for result in compare(trials=QUICK_TRIALS if quick else TRIALS, seed=seed):
        say(f"compared {result.method} on {result.map.name}")
        results.append(result)
    for case in sensitivity(left_out=PLANAR_MAPS[:1] if quick else PLANAR_MAPS, seed=seed):
        say(f"varied {case['factor']} to {case['level']}")
        cases.append(case)

    rows = [result.row() for result in results]
    if as_json:
        print_json({"default_method": DEFAULT_METHOD, "rows": rows, "sensitivity": cases})
    else:
        console = Console()
        for world in dict.fromkeys(result.map.world for result in results):
            console.print(tables.comparison_table(rows, world))
        console.print(tables.sensitivity_table(cases, DEFAULT_METHOD), tables.CAVEAT)
    defaults = [result for result in results if result.method == DEFAULT_METHOD]
    pictures.draw_trajectories(results, out / "trajectories.png")
    pictures.draw_leaves(defaults, out / "leaves.png")
    say(f"drew trajectories.png and leaves.png in {out}")
