"""The OCULAR study's figures as tables, beside the published ones."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.table import Table

from ocular_safety.studies.ocular.published import PUBLISHED

Row = Mapping[str, Any]

CAVEAT = (
    "ID is ordinary floor and OOD slippery; the target is 90 %. Volume is the median over the "
    "oracle's. The paper's friction, noise, sensors, networks and planner settings are not public, "
    "and its camera maps are other maps: compare patterns, not step counts. NoCP's OOD coverage "
    "is fitted to the published one."
)
_ACCURACY = ("coverage %\nID / OOD", "volume\nID / OOD")


def comparison_table(rows: Sequence[Row], world: str) -> Table:
    """Each method's rows, followed by the paper's for that method."""
    table = _table(f"{world} maps", "method", "map", *_ACCURACY, "success\n%", "steps")
    for method in dict.fromkeys(row["method"] for row in rows):
        for source, label, style in (
            (rows, method, None),
            ([row._asdict() for row in PUBLISHED], "  published", "dim"),
        ):
            own = [row for row in source if (row["world"], row["method"]) == (world, method)]
            for number, row in enumerate(own):
                steps = "-" if row["steps"] is None else f"{row['steps']:.0f}"
                cells = row["map"], *_accuracy(row), f"{100 * row['success']:.0f}", steps
                table.add_row("" if number else label, *cells, style=style)
        table.add_section()
    return table


def sensitivity_table(rows: Sequence[Row], method: str) -> Table:
    table = _table(f"sensitivity of {method}", "factor", "level", *_ACCURACY, "unfamiliar\n%")
    for row in rows:
        unfamiliar = f"{100 * row['unfamiliar']:.1f}"
        table.add_row(row["factor"], f"{row['level']:g}", *_accuracy(row), unfamiliar)
    table.caption = "Slips are multiples of the usual. Mixed: calibrated on 0.5, 1 and 1.5."
    return table


def _table(title: str, *columns: str) -> Table:
    table = Table(title=title, box=box.HORIZONTALS, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(columns):
        table.add_column(column, justify="left" if number < 2 else "right", no_wrap=True)
    return table


def _accuracy(row: Row) -> tuple[str, str]:
    if row["coverage_id"] is None:
        return "-", "-"
    return (
        f"{100 * row['coverage_id']:.1f} / {100 * row['coverage_ood']:.1f}",
        f"{row['volume_id']:.2f} / {row['volume_ood']:.2f}",
    )
