"""Scenarios that were written down, by `falsify` or by hand."""

from pathlib import Path

from ocular_safety.evaluation.campaign.runner import Setup, UnavailableError
from ocular_safety.evaluation.planar.runner import PlanarRunner
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.planar.stand_in import body_for
from ocular_safety.resources import resource
from ocular_safety.simulation.world import load_data


class Saved(PlanarRunner):
    """Seeds take the files in turn: first as they were saved, and then with other noise."""

    path: Path = resource("sim/scenarios")  # a file, or a folder of them

    def files(self) -> list[Path]:
        if files := [self.path] if self.path.is_file() else sorted(self.path.glob("*.yaml")):
            return files
        raise UnavailableError(f"{self.path} holds no scenario")

    def inputs(self, setup: Setup) -> list[Path]:
        return super().inputs(setup) + self.files()

    def scenario(self, setup: Setup, seed: int) -> Scenario:
        files = self.files()
        repeat, index = divmod(seed, len(files))
        scenario = load_data(Scenario, files[index])
        planted = scenario.world.body.model_dump(exclude_unset=True)
        body = body_for(setup.parameters).model_copy(update=planted)
        return scenario.changed(body=body).model_copy(update={"seed": scenario.seed + repeat})


RUNNER = Saved
