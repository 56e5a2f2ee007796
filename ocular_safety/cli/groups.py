"""The groups that each command's file adds itself to."""

import typer


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("A safety filter between a robot's controller and its motors.")
reproduce = _group("Run an experiment behind the documented figures.")
app.add_typer(reproduce, name="reproduce")
