"""Corridors, corners, doorways, rooms and halls, drawn anew for each seed."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ocular_safety.evaluation.campaign.runner import Setup
from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.evaluation.planar.layouts import LAYOUTS, Layout, Size
from ocular_safety.evaluation.planar.recipe import Recipe
from ocular_safety.simulation.world import one_of


class Generated(Recipe):
    layouts: list[Annotated[str, AfterValidator(one_of(LAYOUTS))]] = Field(
        default=["corridor", "corner", "doorway"], min_length=1
    )

    def layout(self, setup: Setup, number: int, dice: Dice) -> Layout:
        draw = LAYOUTS[self.layouts[number % len(self.layouts)]]
        return draw(dice, Size.of(setup.parameters.robot))


RUNNER = Generated
