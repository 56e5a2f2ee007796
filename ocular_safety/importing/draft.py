"""The parameter file in the making, and what its reader needs to be told."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ocular_safety.importing.settings import Found
from ocular_safety.parameters.catalogue import LISTS
from ocular_safety.parameters.schema import Parameters

GIVEN = "--set"


@dataclass
class Draft:
    given: Mapping[str, Any]
    values: dict[str, Found[Any]] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # what to give, by name
    warnings: list[str] = field(default_factory=list)
    not_carried: list[str] = field(default_factory=list)
    wiring: list[str] = field(default_factory=list)

    def put(self, name: str, found: Found[Any] | None) -> Any:
        """Returns the value in force: what the user gave, else what was found, else None."""
        if name in self.given:
            found = Found(self.given[name], GIVEN)
        if found:
            self.values[name] = found
        return found.value if found else None

    def require(self, name: str, found: Found[Any] | None, form: str, meaning: str) -> Any:
        value = self.put(name, found)
        if value is None:
            self.missing[name] = f"--set '{name}={form}' ({meaning})"
        return value

    def assume(self, name: str, found: Found[Any] | None, usual: Any, why: str) -> Any:
        """For names and message types, which `doctor` can check. Never for physics."""
        if found is None and name not in self.given:
            shown = str(usual).lower() if isinstance(usual, bool) else usual
            self.warn(f"{name} is assumed to be {shown}: {why}. If not, --set {name}=...")
        return self.put(name, found or Found(usual, "assumed"))

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def leave(self, what: str, why: str) -> None:
        self.not_carried.append(f"{what}: {why}")

    def group_name(self, wanted: str) -> str:
        """`wanted`, altered if a parameter or another group has that name."""
        taken = {*Parameters.model_fields, *LISTS, *(key.split(".")[0] for key in self.values)}
        name = re.sub(r"\W", "_", wanted)
        while name in taken:
            name += "_"
        return name


def default_of(name: str) -> Any:
    return Parameters.model_fields[name].default
