"""An arm that is rammed at pillars, the floor, itself and its limits."""

from pathlib import Path
from typing import Literal

from ocular_safety.evaluation.campaign.runner import OURS, Outcome, Runner, Setup, UnavailableError
from ocular_safety.resources import resource

Arm = Literal["panda", "iiwa"]


def arm_files(setup: Setup, arms: tuple[Arm, ...]) -> list[Path]:
    if setup.is_own_robot:
        raise UnavailableError("it runs PyBullet's arms, and --params is a wheeled robot's")
    return [resource(name) for arm in arms for name in (f"config/{arm}.yaml", f"sim/{arm}.bundle")]


class ArmRunner(Runner):
    arms: tuple[Arm, ...] = ("panda", "iiwa")  # which take turns, seed by seed

    def inputs(self, setup: Setup) -> list[Path]:
        return arm_files(setup, self.arms)

    def notes(self, setup: Setup) -> list[str]:
        note = (
            "For an arm, a joint that meets its limit counts as a collision. There is no goal: a "
            "run has arrived unless the filter changed a retreat that was heading into nothing."
        )
        return [note]

    def within_promise(self, setup: Setup, seed: int) -> bool:
        return True

    def run(self, setup: Setup, name: str, seed: int) -> Outcome:
        from ocular_safety.evaluation.arm_runs import ram
        from ocular_safety.simulation.arm.scenes import simulated_arm

        found = ram(simulated_arm(self.arms[seed % len(self.arms)]), seed, name == OURS)
        collided = bool(found["contacts"] or found["met_joint_limit"])
        arrived = not (collided or found["free_retreat_changed"])
        return Outcome(collided, arrived, None, found.pop("impact_speed"), found)


RUNNER = ArmRunner
