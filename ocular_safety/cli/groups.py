"""The groups that each command's file adds itself to."""

from typing import Any

import typer
from typer.core import TyperGroup

_EVERYDAY = "demo", "import", "check", "replay", "up", "doctor", "drive", "calibrate", "coverage"


class _Listing(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """In the order in which a new user needs them, and with no summary cut short."""
        first = [name for name in _EVERYDAY if name in self.commands]
        rest = sorted(self.commands.keys() - first)
        for title, names in zip(("Commands", "More"), filter(None, (first, rest)), strict=False):
            with formatter.section(title):
                formatter.write_dl(
                    [(name, self.commands[name].get_short_help_str(200)) for name in names]
                )


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        cls=_Listing,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("A safety filter between a robot's controller and its motors.")
reproduce = _group("Run an experiment behind the documented figures.")
app.add_typer(reproduce, name="reproduce")
