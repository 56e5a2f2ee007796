"""The suite files: which runner, with what settings, how often and behind which filters."""

import importlib
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from ocular_safety.errors import InputError
from ocular_safety.evaluation import runners
from ocular_safety.evaluation.campaign.runner import OURS, UNFILTERED, Runner
from ocular_safety.resources import resource
from ocular_safety.simulation.world import Data, load_data

MAX_RUNS = 100_000


class Suite(Data):
    description: str
    runner: str
    settings: SerializeAsAny[Runner] = Field(default={}, validate_default=True)
    runs: int = Field(ge=1, le=MAX_RUNS)
    quick_runs: int = Field(ge=1, le=MAX_RUNS)
    filters: list[str] = Field(default=[OURS, UNFILTERED], min_length=1)

    @field_validator("runner")
    @classmethod
    def _is_known(cls, name: str) -> str:
        names = [module.name for module in pkgutil.iter_modules(runners.__path__)]
        if name not in names:
            raise ValueError(f"needs one of {', '.join(names)}")
        return name

    @field_validator("settings", mode="plain")
    @classmethod
    def _for_runner(cls, settings: Any, info: ValidationInfo) -> Any:
        if "runner" not in info.data:
            return None
        module = importlib.import_module(f"{runners.__name__}.{info.data['runner']}")
        return module.RUNNER.model_validate(settings)

    @field_validator("filters")
    @classmethod
    def _are_offered(cls, names: list[str], info: ValidationInfo) -> list[str]:
        runner = info.data.get("settings")
        if runner and not set(names) <= set(runner.filters):
            raise ValueError(f"needs names from {', '.join(runner.filters)}")
        return list(dict.fromkeys(names))


def replay_suite(path: Path) -> Suite:
    """Each scenario in a file or a folder, once."""
    if not path.exists():
        raise InputError(f"there is no {path}")
    count = max(len(list(path.glob("*.yaml"))), 1)
    fields = {"runner": "saved", "settings": {"path": path.absolute()}}
    return Suite.model_validate(
        fields | {"description": "Saved scenarios.", "runs": count, "quick_runs": count}
    )


def load_suites(names: Sequence[str] = ()) -> dict[str, Suite]:
    """Each name is that of a shipped suite, or a file. With none, all that are shipped."""
    shipped = {file.stem: file for file in sorted(resource("sim/suites").glob("*.yaml"))}
    files: dict[str, Path] = {}
    for name in names or shipped:
        file = shipped.get(name, Path(name))
        if not file.is_file():
            raise InputError(f"{name} is no file, and none of the suites {', '.join(shipped)}")
        if files.setdefault(file.stem, file) != file:
            raise InputError(f"two suites are named {file.stem}: rename {file}")
    return {name: load_data(Suite, file) for name, file in files.items()}
