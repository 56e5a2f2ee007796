"""Projects a labelled camera image onto a grid on the ground."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.jit import kernel

UNKNOWN_CHANNEL = 0
UNKNOWN_LABEL = 255


class Intrinsics(NamedTuple):
    """A pinhole camera, in pixels, with the centre of the first pixel at (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class GroundGrid:
    """Square cells on the plane z = 0. Cell [i, j] is the i-th along the grid's own x axis."""

    corner: tuple[float, float, float]  # x (m), y (m) and yaw (rad) in the base frame
    cell_size: float  # m
    side: int  # cells

    def __post_init__(self) -> None:
        if not (np.isfinite(self.corner).all() and 0 < self.cell_size < math.inf and self.side > 0):
            raise InputError("a ground grid needs a finite corner, a cell size and cells")


def project_votes(
    labels: NDArray[np.uint8],
    depth: Floats | None,
    intrinsics: Intrinsics,
    base_from_optical: Floats,
    grid: GroundGrid,
    label_count: int,
    max_height: float = 0.1,
) -> Integers:
    """Counts the pixels of each class in each cell: (1 + label_count, side, side).

    Label k votes in channel k + 1. Any label from `label_count` up, so always 255, votes in
    channel 0, unknown. `depth` is in metres along the optical axis; None takes the ground to be
    flat. A pixel with no valid depth, or more than `max_height` (m) off the ground, casts no
    vote, which leaves the ground behind it unknown.
    """
    if labels.ndim != 2 or labels.dtype != np.uint8:
        raise InputError(f"labels must be one channel of uint8, not {labels.dtype} {labels.shape}")
    if depth is not None and (depth.shape != labels.shape or depth.dtype.kind != "f"):
        raise InputError(
            f"depth must be metres in floats of shape {labels.shape}, "
            f"not {depth.dtype} {depth.shape}"
        )
    fx, fy, cx, cy = intrinsics
    if not (np.isfinite(intrinsics).all() and fx > 0 and fy > 0):
        raise InputError("the camera's intrinsics must be finite, with positive focal lengths")
    if base_from_optical.shape != (4, 4) or not np.isfinite(base_from_optical).all():
        raise InputError("the camera's pose must be a finite 4x4 matrix")
    if not 0 < label_count <= UNKNOWN_LABEL:
        raise InputError(f"there must be 1 to {UNKNOWN_LABEL} labels, not {label_count}")

    x, y, yaw = grid.corner
    cos, sin = math.cos(yaw) / grid.cell_size, math.sin(yaw) / grid.cell_size
    cells_from_base = np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])
    optical_from_pixel = np.array([[1 / fx, 0.0, -cx / fx], [0.0, 1 / fy, -cy / fy], [0, 0, 1.0]])
    rays = cells_from_base @ base_from_optical[:3, :3] @ optical_from_pixel
    origin = cells_from_base @ (base_from_optical[:3, 3] - (x, y, 0.0))
    ranges = np.empty((0, 0)) if depth is None else depth
    votes = np.zeros((1 + label_count, grid.side, grid.side), dtype=np.int32)
    _vote(_frozen(labels), _frozen(ranges, np.float32), rays, origin, float(max_height), votes)
    return votes


def class_shares(votes: Integers | Floats) -> Floats:
    """Votes (..., classes, H, W) as float32 shares of each cell. A cell with none is unknown."""
    counts = votes.astype(np.float32)
    totals = counts.sum(axis=-3, keepdims=True)
    empty = totals == 0
    counts[..., UNKNOWN_CHANNEL, :, :] += empty[..., 0, :, :]
    shares: Floats = counts / (totals + empty)
    return shares


def _frozen(image: NDArray[np.generic], dtype: type = np.uint8) -> NDArray[np.generic]:
    """One array type for every source of images, so that the kernel is compiled only once."""
    view: NDArray[np.generic] = np.ascontiguousarray(image, dtype=dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _vote(
    labels: NDArray[np.generic],
    depth: NDArray[np.generic],
    rays: Floats,
    origin: Floats,
    max_height: float,
    votes: Integers,
) -> None:
    """A pixel lies at origin + depth * rays @ (column, row, 1): x and y in cells, z in metres."""
    channels, side, _ = votes.shape
    flat = depth.size == 0
    x0, y0, z0 = origin[0], origin[1], origin[2]
    x_step, y_step, z_step = rays[0, 0], rays[1, 0], rays[2, 0]
    for row in range(labels.shape[0]):
        x_ray = rays[0, 1] * row + rays[0, 2]
        y_ray = rays[1, 1] * row + rays[1, 2]
        z_ray = rays[2, 1] * row + rays[2, 2]
        for column in range(labels.shape[1]):
            rise = z_ray + z_step * column
            reach = -z0 / rise if flat else depth[row, column]
            x = x0 + reach * (x_ray + x_step * column)
            y = y0 + reach * (y_ray + y_step * column)
            # NaN and infinity fail these comparisons.
            on_grid = 0 <= x < side and 0 <= y < side
            if on_grid and reach > 0 and (flat or abs(z0 + reach * rise) <= max_height):
                channel = int(labels[row, column]) + 1
                votes[channel if channel < channels else UNKNOWN_CHANNEL, int(x), int(y)] += 1
