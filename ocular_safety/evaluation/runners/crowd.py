"""Crossings of recorded crowds, from the folder `pedestrians` of the public data."""

from pathlib import Path

from ocular_safety.evaluation.campaign.runner import OURS, UNFILTERED, Outcome, Runner, Setup
from ocular_safety.evaluation.crowd.crossing import UNTRACKED, cross, crowd_for
from ocular_safety.evaluation.crowd.monitor import CrowdMonitor
from ocular_safety.evaluation.planar import stand_in
from ocular_safety.evaluation.planar.filters import BRAKING_ALONE, STOCK_MONITOR, TUNED_MONITOR
from ocular_safety.logs.walks import scene_files

_NOTE = (
    "In a crowd, a collision is a contact that begins while the robot moves, and the run goes on. "
    "The people are replayed, and walk through a robot that stands in their way."
)


class Crossings(Runner):
    filters = OURS, UNFILTERED, UNTRACKED, BRAKING_ALONE, STOCK_MONITOR, TUNED_MONITOR

    monitor: CrowdMonitor

    def inputs(self, setup: Setup) -> list[Path]:
        stand_in.check_robot(setup.parameters)
        model = setup.parameters.people.model
        return self.scenes(setup) + ([Path(model)] if model else [])

    def scenes(self, setup: Setup) -> list[Path]:
        return scene_files(setup.data_files("pedestrians", "*.*")[0].parent)

    def notes(self, setup: Setup) -> list[str]:
        return [_NOTE, stand_in.NOTE] if setup.is_own_robot else [_NOTE]

    def within_promise(self, setup: Setup, seed: int) -> bool:
        """People hide one another from the lidar, and some who stand set off."""
        return False

    def run(self, setup: Setup, name: str, seed: int) -> Outcome:
        choice = self.monitor if name == TUNED_MONITOR else name
        parameters = stand_in.simulated(setup.parameters)
        return cross(parameters, crowd_for(self.scenes(setup), seed), choice, seed)


RUNNER = Crossings
