"""The `ocular-safety` command. Each subcommand imports what it needs only when it runs."""

import sys

import typer

from ocular_safety.cli import (
    bench,
    check,
    demo,
    fit_temperature,
    plan,
    rebuild_bundle,
    replay,
    reproduce_ocular,
    reproduce_stopping,
    up,
)
from ocular_safety.cli.doctor import doctor
from ocular_safety.cli.import_files import import_files
from ocular_safety.errors import InputError

_ROS = "ROS 2 and this package's messages are needed: see docs/install.md"
_MISSING = {
    "rclpy": _ROS,
    "ocular_safety.msg": _ROS,
    **dict.fromkeys(["matplotlib", "PIL"], "install the extra 'plot'"),
    **dict.fromkeys(["pybullet", "joblib", "shapely"], "install the extra 'sim'"),
    **dict.fromkeys(["sklearn", "onnx"], "install the extra 'train'"),
}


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
for command in (
    demo.demo,
    up.up,
    check.check,
    replay.replay,
    plan.plan,
    fit_temperature.fit_temperature,
    bench.bench,
    rebuild_bundle.rebuild_bundle,
):
    app.command()(command)
for experiment in (reproduce_stopping.wall, reproduce_stopping.stops, reproduce_stopping.faults):
    reproduce.command()(experiment)
reproduce.command()(reproduce_ocular.ocular)
app.add_typer(reproduce, name="reproduce")
app.command("import")(import_files)
app.command()(doctor)


def main() -> None:
    try:
        app(prog_name="ocular-safety")
    except (InputError, OSError) as error:
        sys.exit(f"ocular-safety: {error}")
    except ModuleNotFoundError as error:
        if error.name not in _MISSING:
            raise
        sys.exit(f"ocular-safety: {error.name} is missing; {_MISSING[error.name]}")
