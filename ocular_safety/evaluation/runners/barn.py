"""BARN's fields of posts, from the folder `barn` of the public data."""

import functools
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from ocular_safety.errors import InputError
from ocular_safety.evaluation.campaign.runner import Setup, UnavailableError
from ocular_safety.evaluation.planar.barn import GOAL, PATTERNS, START, read_posts
from ocular_safety.evaluation.planar.dice import Dice
from ocular_safety.evaluation.planar.layouts import FAR, Layout, Size, edges_along
from ocular_safety.evaluation.planar.recipe import Recipe
from ocular_safety.evaluation.planar.routes import ROUNDING, Grid, Router
from ocular_safety.simulation.world import Point, Post

_CORNER, _CELLS, _CELL_SIZE = (-4.5, 1.5), (150, 440), 0.03  # the field, between its side walls


@functools.lru_cache(maxsize=300)
def _route(posts: tuple[Post, ...], size: Size) -> list[Point]:
    """BARN's own routes are for a narrower robot, and pass 3 cm from this one's side."""
    centres = (np.moveaxis(np.indices(_CELLS), 0, -1) + 0.5) * _CELL_SIZE + _CORNER
    gaps, nearest = KDTree(np.array(posts)[:, :2]).query(centres)
    grid = Grid(gaps <= np.array(posts)[nearest, 2], _CORNER, _CELL_SIZE)
    return Router(grid, size.width / 2.0).route(START[:2], GOAL)


class Barn(Recipe):
    def worlds(self, setup: Setup) -> list[Path]:
        files = setup.data_files("barn", *PATTERNS)
        return sorted(files, key=lambda file: (len(file.name), file))

    def inputs(self, setup: Setup) -> list[Path]:
        return super().inputs(setup) + self.worlds(setup)

    def layout(self, setup: Setup, number: int, dice: Dice) -> Layout:
        files = self.worlds(setup)
        file = files[number % len(files)]
        posts = read_posts(file)
        try:
            route = _route(tuple(posts), Size.of(setup.parameters.robot))
        except InputError as error:
            raise UnavailableError(f"{file}: {error}") from None
        edges = [START[1] + edge for edge in edges_along(dice, GOAL[1] - START[1])]
        floors = [(-FAR, FAR, -FAR, edge) for edge in (*edges, FAR)]
        start = START[0] + dice.between(-0.1, 0.1), START[1], START[2] + dice.between(-0.1, 0.1)
        return Layout(start, GOAL, floors, [], posts, route, ROUNDING)


RUNNER = Barn
