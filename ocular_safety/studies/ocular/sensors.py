"""The two sensors. Each turns a pose into class votes on the map's grid."""

import contextlib
import math
from collections.abc import Callable, Iterator

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import kernel
from ocular_safety.sensing.ground_projection import project_votes
from ocular_safety.simulation.study_camera import Solid, StudyCamera
from ocular_safety.studies.ocular.ground import CELL_SIZE, map_grid, no_votes
from ocular_safety.studies.ocular.maps import FLOOR, LABELS, SLIPPERY, WALL, Box, Map

Sensor = Callable[[Floats], Integers]

_CONE_RANGE, _CONE_HALF_ANGLE = 2.0, math.radians(45)
_CONE_RAYS = 151
_RASTER = 0.01  # m: the map's resolution for rays, and their step
_WALL_HEIGHT, _FILM_HEIGHT = 0.3, 0.002  # m
_BLOTCH = 4  # cells


@contextlib.contextmanager
def open_sensor(map_: Map) -> Iterator[Sensor]:
    if map_.world == "planar":
        yield _cone(map_)
    else:
        with contextlib.closing(StudyCamera(_solids(map_))) as camera:
            yield _projected(camera, map_)


def mislabel(votes: Integers, share: float, random: np.random.Generator) -> Integers:
    """Swaps the two floors in blotches, as a segmenter errs. Lone pixels would be outvoted."""
    if share == 0:
        return votes
    side = votes.shape[1]
    blotch_x, blotch_y = (np.arange(side) + random.integers(_BLOTCH, size=(2, 1))) // _BLOTCH
    wrong = (random.random((side // _BLOTCH + 2,) * 2) < share)[np.ix_(blotch_x, blotch_y)]
    swapped = votes.copy()
    swapped[[1 + FLOOR, 1 + SLIPPERY]] = votes[[1 + SLIPPERY, 1 + FLOOR]]
    return np.where(wrong, swapped, votes)


def _cone(map_: Map) -> Sensor:
    centres = np.arange(_RASTER / 2, map_.size, _RASTER)
    points = np.stack(np.meshgrid(centres, centres, indexing="ij"), axis=-1)
    labels = np.where(
        map_.is_free(points), np.where(map_.is_slippery(points), SLIPPERY, FLOOR), WALL
    )

    def sense(pose: Floats) -> Integers:
        votes = no_votes(map_)
        bearings = pose[2] + np.linspace(-_CONE_HALF_ANGLE, _CONE_HALF_ANGLE, _CONE_RAYS)
        _cast_rays(labels, WALL, pose[:2] / _RASTER, bearings, _RASTER / CELL_SIZE, votes)
        return votes

    return sense


@kernel
def _cast_rays(
    labels: Integers, wall: int, origin: Floats, bearings: Floats, cells: float, votes: Integers
) -> None:
    """Lengths are in steps of the raster, each of which is `cells` cells of `votes`."""
    for bearing in bearings:
        cos, sin = math.cos(bearing), math.sin(bearing)
        for step in range(int(_CONE_RANGE / _RASTER)):
            x, y = origin[0] + step * cos, origin[1] + step * sin
            if not (0 <= x < len(labels) and 0 <= y < len(labels)):
                break
            label = labels[int(x), int(y)]
            votes[1 + label, int(x * cells), int(y * cells)] += 1
            if label == wall:
                break


def _solids(map_: Map) -> list[Solid]:
    layers = (
        ([Box(0.0, map_.size, 0.0, map_.size)], 0.0, FLOOR),
        (map_.slippery, _FILM_HEIGHT, SLIPPERY),
        (map_.walls(), _WALL_HEIGHT, WALL),
    )
    return [
        Solid(box.centre, box.half_size, box.yaw, top, label)
        for boxes, top, label in layers
        for box in boxes
    ]


def _projected(camera: StudyCamera, map_: Map) -> Sensor:
    grid = map_grid(map_)

    def sense(pose: Floats) -> Integers:
        labels, depth, camera_pose = camera.capture(pose)
        # As in the paper, height is dropped: walls have a label of their own.
        return project_votes(
            labels, depth, camera.intrinsics, camera_pose, grid, len(LABELS), max_height=math.inf
        )

    return sense
