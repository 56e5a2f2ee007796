"""A peg that is pressed into holes which look alike, and differ in stiffness and friction."""

from pathlib import Path
from typing import ClassVar

from ocular_safety.evaluation.campaign.runner import OURS, UNFILTERED, Outcome, Runner, Setup
from ocular_safety.evaluation.runners.arm import arm_files

FIXED = "fixed_speed"


class PegRunner(Runner):
    filters: ClassVar[tuple[str, ...]] = (OURS, UNFILTERED, FIXED)

    def inputs(self, setup: Setup) -> list[Path]:
        return arm_files(setup, ("panda",))

    def notes(self, setup: Setup) -> list[str]:
        note = (
            f"For the peg, a force over contact.max_force counts as a collision. {FIXED} has no "
            "filter, and the highest speed that keeps to that limit on the stiffest hole."
        )
        return [note]

    def within_promise(self, setup: Setup, seed: int) -> bool:
        return True

    def run(self, setup: Setup, name: str, seed: int) -> Outcome:
        from ocular_safety.evaluation import peg_runs
        from ocular_safety.simulation.arm.scenes import hole

        parameters = peg_runs.peg_parameters()
        speed = peg_runs.safe_fixed_speed() if name == FIXED else peg_runs.PEG_SPEED
        found = peg_runs.insert(parameters, hole(parameters, seed), seed, speed, name == OURS)
        collided = bool(found["contacts"] or found["greatest_force"] > parameters.contact.max_force)
        time = None if collided else found["time"]
        del found["time"]
        return Outcome(collided, time is not None, time, measures=found | {"asked_speed": speed})


RUNNER = PegRunner
