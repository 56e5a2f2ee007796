"""What the runners of the wheeled robot share."""

import abc
from pathlib import Path

from ocular_safety.evaluation.campaign.runner import Outcome, Runner, Setup
from ocular_safety.evaluation.planar import stand_in
from ocular_safety.evaluation.planar.filters import (
    BRAKING_ALONE,
    FILTERS,
    NO_CONTEXT,
    NO_UPDATES,
)
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario


class PlanarRunner(Runner):
    filters = FILTERS

    @abc.abstractmethod
    def scenario(self, setup: Setup, seed: int) -> Scenario: ...

    def inputs(self, setup: Setup) -> list[Path]:
        stand_in.check_robot(setup.parameters)
        return []

    def offers(self, setup: Setup, name: str) -> bool:
        return bool(setup.parameters.bundle) or name not in (BRAKING_ALONE, NO_CONTEXT, NO_UPDATES)

    def notes(self, setup: Setup) -> list[str]:
        tuned = "The rivals keep the tuning that was found for the simulated robot."
        return [stand_in.NOTE, tuned] if setup.is_own_robot else []

    def within_promise(self, setup: Setup, seed: int) -> bool:
        return stand_in.within_promise(setup.parameters, self.scenario(setup, seed).world)

    def run(self, setup: Setup, name: str, seed: int) -> Outcome:
        return run_scenario(stand_in.simulated(setup.parameters), self.scenario(setup, seed), name)
