"""Walls, a route, and the places of the floors. At each goal the bumper is 0.3 m from a wall."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.sensors import Triple
from ocular_safety.simulation.courses import WALL, enclosure
from ocular_safety.simulation.world import Box, Point, Post

GOAL_GAP = 0.3  # m
FAR = 90.0  # m; floors reach beyond the walls, for the runs that have none


@dataclass(frozen=True)
class Size:
    front: float
    width: float
    radius: float

    @classmethod
    def of(cls, robot: RobotParameters) -> "Size":
        x, y = np.transpose(robot.footprint)
        return cls(float(x.max()), 2.0 * float(np.abs(y).max()), outer_radius(robot.footprint))

    @property
    def behind(self) -> float:
        return -0.7 - self.radius

    def goal_before(self, wall: float) -> float:
        return wall - GOAL_GAP - self.front


@dataclass(frozen=True)
class Layout:
    start: Triple
    goal: Point
    floors: list[Box]
    walls: list[Box] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    route: list[Point] = field(default_factory=list)
    rounding: float = 0.4


def edges_along(dice: Dice, length: float) -> list[float]:
    first, second = sorted(dice.between(1.0, length - 0.5) for _ in range(2))
    return [first, second + 0.01]


def _bands(edges: list[float]) -> list[Box]:
    return [(a, b, -FAR, FAR) for a, b in zip([-FAR, *edges], [*edges, FAR], strict=True)]


def _start(dice: Dice) -> Triple:
    return 0.0, dice.between(-0.15, 0.15), dice.between(-0.1, 0.1)


def corridor(dice: Dice, size: Size) -> Layout:
    end, side = dice.between(8.0, 12.0), size.width / 2.0 + dice.between(0.4, 1.3)
    goal = size.goal_before(end), dice.between(-0.1, 0.1)
    walls = enclosure(size.behind, end, side)
    return Layout(_start(dice), goal, _bands(edges_along(dice, end)), walls)


def corner(dice: Dice, size: Size) -> Layout:
    bend, end = dice.between(4.0, 7.0), dice.between(4.0, 7.0)
    side, hand = size.width / 2.0 + dice.between(0.6, 1.3), dice.pick([1.0, -1.0])
    west, east = size.behind, bend + side
    walls = [
        (bend - side, east, end, end + WALL),
        (west - WALL, west, -side, side),
        (west, east, -side - WALL, -side),
        (east, east + WALL, -side, end),
        (west, bend - side, side, end),
    ]
    floors = [
        (-FAR, along, -FAR, FAR) if along < bend else (-FAR, FAR, -FAR, along - bend)
        for along in edges_along(dice, bend + end)
    ]

    def turned(boxes: list[Box]) -> list[Box]:
        return boxes if hand > 0.0 else [(x0, x1, -y1, -y0) for x0, x1, y0, y1 in boxes]

    goal = bend, hand * size.goal_before(end)
    return Layout(
        _start(dice), goal, turned(floors) + _bands([]), turned(walls), [], [(bend, 0.0)], 0.7
    )


def doorway(dice: Dice, size: Size) -> Layout:
    """The door is 0.3 to 0.8 m wider than the robot."""
    end, side = dice.between(9.0, 12.0), size.width / 2.0 + dice.between(1.3, 1.8)
    at, middle = dice.between(4.0, end - 4.0), dice.between(-0.6, 0.6)
    half = (size.width + dice.between(0.3, 0.8)) / 2.0
    walls = enclosure(size.behind, end, side)
    walls += [(at, at + WALL, middle + half, side), (at, at + WALL, -side, middle - half)]
    goal = size.goal_before(end), middle + dice.between(-0.3, 0.3)
    route = [(at - 1.5, middle), (at + 1.2, middle)]
    return Layout(_start(dice), goal, _bands(edges_along(dice, end)), walls, [], route)


def room(dice: Dice, size: Size) -> Layout:
    """Posts from 10 cm across on both sides of the route, and a spill."""
    end, side = dice.between(4.0, 6.0), size.radius + dice.between(2.0, 3.0)
    posts = [
        (
            dice.between(-2.0, end - 0.5),
            hand * dice.between(size.radius + 0.6, side),
            dice.between(0.05, 0.25),
        )
        for hand in (1.0, -1.0, 1.0, -1.0)
    ]
    x, y = dice.between(-3.0, end - 2.0), dice.between(-side, side - 2.0)
    floors = [(x, x + 2.5, y, y + 2.5), *_bands([dice.between(-1.0, end - 1.0)])]
    walls = enclosure(-3.0, end, side)
    return Layout(_start(dice), (size.goal_before(end), 0.0), floors, walls, posts)


def hall(dice: Dice, size: Size) -> Layout:
    """Long enough for a row of stops from full speed."""
    end = dice.between(24.0, 30.0)
    walls = enclosure(size.behind, end, size.radius + 1.5)
    return Layout(_start(dice), (size.goal_before(end), 0.0), _bands(edges_along(dice, end)), walls)


LAYOUTS: dict[str, Callable[[Dice, Size], Layout]] = {
    layout.__name__: layout for layout in (corridor, corner, doorway, room, hall)
}
