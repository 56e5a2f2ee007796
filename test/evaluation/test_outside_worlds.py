"""BARN's worlds and Nav2's maps."""

import numpy as np
import pytest
import shapely
from commands import error_of, json_of
from PIL import Image
from workers import in_this_process  # noqa: F401

from ocular_safety.errors import InputError
from ocular_safety.evaluation.planar.barn import read_posts
from ocular_safety.evaluation.planar.maps import boxes_of, read_map
from ocular_safety.evaluation.planar.routes import Grid, Router

POSTS = [(-0.075, 0.5, 0.075), (1.0, 2.0, 0.1)]
CYLINDER = """<model name='unit_cylinder_{1}'>
<static>1</static><pose frame=''>{0} {1} 0 0 0 0</pose>
<link name='link'><collision name='collision'><geometry>
<cylinder><radius>{2}</radius><length>1</length></cylinder></geometry></collision></link></model>"""
MAP = "image: map.pgm\nresolution: 0.1\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"


@pytest.mark.parametrize(
    "text",
    [
        "x,y,radius\n-0.075,0.5,0.075\n1,2,0.1\n",
        "\ufeffWorld 0\r\n\r\nRadius; X; Y\r\n0,075;-0,075;0,5\r\n;;\r\n0,1;1;2\r\n",
    ],
)
def test_a_table_of_posts_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "cylinders_0.csv").write_bytes(text.encode())
    assert read_posts(tmp_path / "cylinders_0.csv") == POSTS


def test_barns_gazebo_file_is_read(tmp_path):
    models = "".join(CYLINDER.format(*post) for post in POSTS)
    text = f"<sdf><world><model name='ground_plane'/>{models}</world></sdf>"
    (tmp_path / "world_0.world").write_text(text)
    assert read_posts(tmp_path / "world_0.world") == POSTS


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x,y\n1,2\n", "needs a header"), ("x,y,radius\n1,2,0.1\n1,nan,1\n", "line 3 needs x, y")],
)
def test_a_bad_table_names_its_fault(tmp_path, text, cause):
    (tmp_path / "cylinders_0.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_posts(tmp_path / "cylinders_0.csv")


@pytest.mark.parametrize("negate", [0, 1])
def test_a_map_has_its_top_row_to_the_north_and_unknown_cells_blocked(tmp_path, negate):
    pixels = np.full((4, 6), 254, np.uint8)
    pixels[0, 5], pixels[3, :2] = 0, 205
    Image.fromarray(255 - pixels if negate else pixels).save(tmp_path / "map.pgm")
    (tmp_path / "map.yaml").write_text(f"{MAP}origin: [3, 4, 0]\nnegate: {negate}\n")
    assert np.argwhere(read_map(tmp_path / "map.yaml").blocked).tolist() == [[0, 0], [1, 0], [5, 3]]


def test_the_boxes_cover_the_blocked_cells_and_no_others():
    grid = Grid(np.random.default_rng(0).random((12, 9)) < 0.4, (-1.0, 2.0), 0.25)
    solid = shapely.union_all([shapely.box(a, c, b, d) for a, b, c, d in boxes_of(grid)])
    centres = grid.centres(np.moveaxis(np.indices((14, 11)), 0, -1) - 1)
    covered = shapely.contains_xy(solid, centres[..., 0], centres[..., 1])
    assert (covered == np.pad(grid.blocked, 1, constant_values=True)).all()


def test_a_route_takes_the_gap_that_is_wide_enough():
    blocked = np.zeros((60, 60), bool)
    blocked[30] = True
    blocked[30, 8:12] = blocked[30, 40:50] = False
    grid, ends = Grid(blocked, (0.0, 0.0), 0.1), ((1.0, 1.0), (5.0, 1.0))
    crossing = min(Router(grid, 0.3).route(*ends), key=lambda point: abs(point[0] - 3.05))
    assert crossing[1] == pytest.approx(4.5, abs=0.2)
    with pytest.raises(InputError, match="wide enough"):
        Router(grid, 0.6).route(*ends)


def test_a_suite_without_its_data_is_skipped_with_the_reason(tmp_path):
    options = "evaluate", "--runs", 1, "--filter", "none", "--data", tmp_path, "--cache", tmp_path
    assert "holds no world_" in error_of(*options, "--suite", "barn")
    result = json_of(*options, "--suite", "maps", "--suite", "ice")
    assert (list(result["skipped"]), len(result["rows"])) == (["maps"], 1)


def test_the_filter_drives_through_the_public_worlds(data, tmp_path):
    options = (
        "--suite",
        "barn",
        "--suite",
        "maps",
        "--filter",
        "ocular",
        "--runs",
        1,
        "--seed",
        1003,
    )
    rows = json_of("evaluate", *options, "--data", data, "--cache", tmp_path)["rows"]
    assert [(row["collisions"], row["arrived"]) for row in rows] == [(0, 1)] * 2
