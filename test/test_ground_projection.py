"""The projection, on images of a floor whose labels are a known function of position."""

import math

import numpy as np
import pytest

from ocular_safety.errors import InputError
from ocular_safety.sensing.ground_projection import (
    GroundGrid,
    Intrinsics,
    class_shares,
    project_votes,
)

INTRINSICS = Intrinsics(fx=110.0, fy=100.0, cx=81.0, cy=58.0)
GRID = GroundGrid(corner=(0.6, -0.4, 0.0), cell_size=0.1, side=8)
HALF = math.sqrt(0.5)
# 0.8 m up, a little to the left, and looking 45 degrees down.
POSE = np.array([[0, -HALF, HALF, 0.1], [-1, 0, 0, 0.05], [0, -HALF, -HALF, 0.8], [0, 0, 0, 1]])


def image_of_plane(height: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Label 1 beyond x = 1.0 and left of y = 0.1, and 0 elsewhere."""
    rows, columns = np.indices((120, 160))
    fx, fy, cx, cy = INTRINSICS
    rays = np.stack([(columns - cx) / fx, (rows - cy) / fy, np.ones(rows.shape)], -1)
    rays = rays @ POSE[:3, :3].T
    depth = (height - POSE[2, 3]) / rays[..., 2]
    points = POSE[:3, 3] + depth[..., None] * rays
    labels = (points[..., 0] > 1.0) & (points[..., 1] > 0.1)
    return labels.astype(np.uint8), depth.astype(np.float32)


def shares(labels: np.ndarray, depth: np.ndarray | None, grid: GroundGrid = GRID) -> np.ndarray:
    return class_shares(project_votes(labels, depth, INTRINSICS, POSE, grid, label_count=2))


@pytest.mark.parametrize("with_depth", [True, False])
def test_labels_land_in_their_cells(with_depth: bool) -> None:
    labels, depth = image_of_plane()
    expected = np.zeros((3, 8, 8))
    expected[2, 4:, 5:] = 1
    expected[1] = 1 - expected[2]
    assert shares(labels, depth if with_depth else None) == pytest.approx(expected, abs=0.01)


def test_a_turned_grid_holds_the_turned_footprint() -> None:
    turned = GroundGrid((1.4, -0.4, math.pi / 2), 0.1, 8)
    expected = np.rot90(shares(*image_of_plane()), -1, axes=(1, 2))
    assert shares(*image_of_plane(), turned) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("invalid", [0.0, -1.0, math.nan, math.inf, -math.inf])
def test_invalid_depth_leaves_the_ground_unknown(invalid: float) -> None:
    labels, depth = image_of_plane()
    around_camera = GroundGrid((-2.0, -2.0, 0.0), 0.5, 8)
    votes = project_votes(
        labels, np.full_like(depth, invalid), INTRINSICS, POSE, around_camera, 2, math.inf
    )
    assert (class_shares(votes)[0] == 1).all()


@pytest.mark.parametrize("label", [2, 255])
def test_a_label_without_a_class_votes_for_unknown(label: int) -> None:
    labels, depth = image_of_plane()
    labels[:] = 0
    labels[:, ::2] = label
    assert shares(labels, depth).mean(axis=(1, 2)) == pytest.approx([0.5, 0.5, 0], abs=0.02)


@pytest.mark.parametrize("height", [0.3, -0.3])
def test_a_table_or_a_pit_is_not_floor(height: float) -> None:
    assert (shares(*image_of_plane(height))[0] == 1).all()


def test_the_sky_is_not_mirrored_onto_flat_ground() -> None:
    upwards = np.eye(4)
    upwards[2, 3] = 0.8
    grid = GroundGrid((-2.0, -2.0, 0.0), 0.5, 8)
    assert not project_votes(image_of_plane()[0], None, INTRINSICS, upwards, grid, 2).any()


def test_padded_rows_change_nothing() -> None:
    labels, depth = image_of_plane()
    padded = [np.pad(image, ((0, 0), (0, 3)))[:, :-3] for image in (labels, depth)]
    assert np.array_equal(shares(*padded), shares(labels, depth))


def test_unusable_input_is_named() -> None:
    labels, depth = image_of_plane()
    with pytest.raises(InputError, match="depth must be metres"):
        shares(labels, (1000 * depth).astype(np.uint16))
    with pytest.raises(InputError, match="depth must be"):
        shares(labels, depth[1:])
    with pytest.raises(InputError, match="uint8"):
        shares(labels.astype(int), depth)
    with pytest.raises(InputError, match="focal"):
        project_votes(labels, depth, Intrinsics(0, 0, 0, 0), POSE, GRID, 2)
