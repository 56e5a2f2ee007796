"""`ocular-safety reproduce domain-randomization`."""

from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import (
    AsJson,
    check_suffix,
    print_json,
    print_table,
    say,
    show_progress,
)
from ocular_safety.cli.groups import reproduce

_COLUMNS = {
    "method": ("method", ""),
    "experiments": ("experiments", "d"),
    "excess_cost": ("median excess cost", ".3g"),
    "stable": ("stable", ".0%"),
}


@reproduce.command()
def domain_randomization(
    quick: Annotated[bool, typer.Option("--quick", help="Fewer sizes and seeds.")] = False,
    as_json: AsJson = False,
    plot: Annotated[Path, typer.Option(metavar="FILE", help="Where the plot goes.")] = Path(
        "domain-randomization.png"
    ),
    seeds: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Data sets of each size.")
    ] = None,
) -> None:
    """Compare certainty equivalence, domain randomization and robust control on an LQR."""
    check_suffix(plot, ".png")
    from ocular_safety.reports.randomization import draw_costs
    from ocular_safety.studies.randomization.comparison import FULL, QUICK, compare

    counts, usual = QUICK if quick else FULL
    results = compare(counts, range(seeds or usual), show_progress)
    rows = [
        {"method": each.method, "experiments": each.experiments, "excess_cost": each.quantile(0.5)}
        for each in results
    ]
    if as_json:
        print_json({"rows": rows})
    else:
        shown = [
            row | {"stable": each.stable_share} for row, each in zip(rows, results, strict=True)
        ]
        print_table(shown, _COLUMNS)
    draw_costs(results, plot)
    say(f"The plot is {plot}.")
