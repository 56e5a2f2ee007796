"""Reads a map as Nav2's map server does: a YAML file, and the image that it names."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ocular_safety.arrays import Flags
from ocular_safety.errors import InputError
from ocular_safety.evaluation.planar.routes import Grid
from ocular_safety.simulation.world import Box, load_data

_MAX_PIXELS = 16_000_000
_MAX_SIDE = 160.0  # m
_FINEST = 0.045  # m; finer cells are merged


class MapFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    image: str
    resolution: float = Field(ge=0.001, le=0.5)
    negate: bool
    free_thresh: float = Field(ge=0.0, le=1.0)
    occupied_thresh: float = Field(ge=0.0, le=1.0)
    mode: Annotated[
        Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())
    ] = "trinary"


def image_of(file: Path) -> Path:
    image = file.parent / load_data(MapFile, file).image
    if not image.is_file():
        raise InputError(f"{file}: image: there is no file {image}")
    return image


def read_map(file: Path) -> Grid:
    """All that is not known to be free is an obstacle. The map's middle becomes the origin."""
    settings, picture = load_data(MapFile, file), image_of(file)
    try:
        with Image.open(picture) as image:
            width, height = image.size
            if width * height > _MAX_PIXELS or max(image.size) * settings.resolution > _MAX_SIDE:
                raise InputError(f"{file}: is over {_MAX_SIDE:g} m or {_MAX_PIXELS:,} pixels")
            if image.mode.startswith(("I", "F")):
                raise InputError(f"{picture}: needs 8 bits a channel")
            pixels = np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{picture}: {error}") from None
    shade = pixels[..., :3].mean(axis=2, dtype=np.float32) / 255.0
    occupancy = shade if settings.negate else 1.0 - shade
    if settings.mode == "raw":
        occupancy = shade * 2.55
    blocked = ((occupancy >= settings.free_thresh) | (pixels[..., 3] < 255))[::-1].T
    merged = int(np.ceil(_FINEST / settings.resolution))
    blocked = np.pad(blocked, [(0, -side % merged) for side in blocked.shape], constant_values=True)
    blocked = blocked.reshape(len(blocked) // merged, merged, -1, merged).max(axis=(1, 3))
    size = merged * settings.resolution
    return Grid(blocked, (-blocked.shape[0] * size / 2.0, -blocked.shape[1] * size / 2.0), size)


def boxes_of(grid: Grid) -> list[Box]:
    """The blocked cells and a frame around the map, with equal runs of neighbours joined."""
    framed: Flags = np.pad(np.pad(grid.blocked, 1, constant_values=True), 1)
    began: dict[tuple[int, int], int] = {}
    boxes = []
    for x, column in enumerate(framed):
        edges = np.flatnonzero(np.diff(column)).reshape(-1, 2).tolist()
        runs = {(low - 1, high - 1): began.pop((low - 1, high - 1), x - 2) for low, high in edges}
        boxes += [(first, x - 2, *run) for run, first in began.items()]
        began = runs
    metres = np.array(boxes) * grid.cell_size + np.repeat(grid.corner, 2)
    return [(x0, x1, y0, y1) for x0, x1, y0, y1 in metres.round(4).tolist()]
