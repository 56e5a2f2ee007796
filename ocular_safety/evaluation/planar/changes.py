"""The ways in which a robot or its floor stops being what was calibrated."""

import math
from collections.abc import Callable
from typing import Any

from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.simulation.world import FLOORS, Change, World

Fields = dict[str, Any]  # of a `World`


def grip(dice: Dice, world: World, at: float) -> Fields:
    """Parametric and gradual: every floor loses 20 to 60 % of its friction."""
    duration, left = dice.between(1.0, 4.0), dice.between(0.4, 0.8)
    return {"changes": [Change(at=at, duration=duration, grip=left)]}


def payload(dice: Dice, world: World, at: float) -> Fields:
    """Parametric and abrupt: a load of 30 to 130 kg, which the motors brake less well."""
    return {"changes": [Change(at=at, payload=dice.between(30.0, 130.0))]}


def saturation(dice: Dice, world: World, at: float) -> Fields:
    """Structural: from one moment to the next the motors limit a stop, and not the floor."""
    return {"changes": [Change(at=at, brakes=dice.between(0.08, 0.25))]}


def push(dice: Dice, world: World, at: float) -> Fields:
    """Interactive: a shove of 0.3 to 1 m/s, in any direction."""
    speed, angle = dice.between(0.3, 1.0), dice.between(-math.pi, math.pi)
    return {"changes": [Change(at=at, push=(speed * math.cos(angle), speed * math.sin(angle)))]}


def disguise(dice: Dice, world: World, at: float) -> Fields:
    """Deceptive: the last floor keeps its look, with any friction from ice's to a dry floor's."""
    frictions = [math.log(each) for floor in FLOORS.values() for each in floor.friction]
    friction = round(math.exp(dice.between(min(frictions), max(frictions))), 4)
    *others, last = world.patches
    return {"patches": [*others, last.model_copy(update={"friction": friction})]}


def wear(dice: Dice, world: World, at: float) -> Fields:
    """Degradation: the brakes fade to between 8 and 25 % of their torque."""
    duration, left = dice.between(1.0, 2.0) * at, dice.between(0.08, 0.25)
    return {"changes": [Change(at=at / 2.0, duration=duration, brakes=left)]}


CHANGES: dict[str, Callable[[Dice, World, float], Fields]] = {
    change.__name__: change for change in (grip, payload, saturation, push, disguise, wear)
}
