"""From `Image` messages to the floor in each cell."""

import dataclasses
import math

import numpy as np
import pytest
from camera_rig import DRY, ICE, INFO, WET, Rig, everywhere, image_message, render, three_floors

from ocular_safety.conversions.perception import read_image
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import Transform

WITH_DEPTH = {"camera.depth_topic": "depth"}
LABELS, DEPTH = render(three_floors)
LABELS, METRES = LABELS.astype("u1"), DEPTH.astype("f4")
MILLIMETRES = np.round(DEPTH * 1000)


def show_pair(rig, depth=METRES, encoding="32FC1", **options):
    rig.show(LABELS)
    rig.show(depth, encoding, rig.ports.depth, **options)


@pytest.mark.parametrize(
    ("encoding", "kind", "padding", "shrink"),
    [
        ("mono8", "u1", 0, 1),
        ("8UC1", "u1", 3, 1),
        ("mono16", "<u2", 1, 1),
        ("16UC1", ">u2", 0, 1),
        ("32SC1", ">i4", 6, 1),
        ("mono8", "u1", 0, 3),
    ],
)
def test_planted_floors_land_in_their_cells_without_depth(encoding, kind, padding, shrink):
    rig = Rig()
    rig.show(render(three_floors, shrink=shrink)[0].astype(kind), encoding, padding=padding)
    rig.assert_sees(three_floors)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("kind", ["<u2", ">u2", "<f4", ">f4"])
def test_planted_floors_land_in_their_cells_with_depth(kind, padding):
    rig = Rig(WITH_DEPTH)
    depth, encoding = (MILLIMETRES, "16UC1") if "u" in kind else (METRES, "32FC1")
    show_pair(rig, depth.astype(kind), encoding, padding=padding)
    rig.assert_sees(three_floors)


def test_labels_may_be_smaller_than_their_depth():
    rig = Rig(WITH_DEPTH)
    rig.show(METRES, "32FC1", rig.ports.depth)
    rig.show(render(three_floors, shrink=3)[0].astype("u1"))
    rig.assert_sees(three_floors)


@pytest.mark.parametrize("invalid", [0, math.nan, math.inf, -math.inf, -1.0, 0.5])
def test_invalid_depth_or_an_object_leaves_ground_unseen(invalid):
    rig = Rig(WITH_DEPTH)
    depth, encoding = (MILLIMETRES.astype("u2"), "16UC1") if invalid == 0 else (METRES, "32FC1")
    show_pair(rig, np.where(LABELS == ICE, invalid, depth).astype(depth.dtype), encoding)
    assert set(rig.seen()[2]) == {DRY, WET}


@pytest.mark.parametrize("lead", [-4, -1, 0, 1, 4])
def test_each_image_finds_its_depth_whichever_comes_first(lead):
    rig, stamps = Rig(WITH_DEPTH), []
    for step in range(12):
        rig.drive(None, 0.1)
        stamps.append(rig.loop.now)
        for index, arguments in (
            (step - max(lead, 0), (LABELS, "mono8", rig.ports.image)),
            (step + min(lead, 0), (METRES, "32FC1", rig.ports.depth)),
        ):
            if index >= 0:
                rig.show(*arguments, stamp=stamps[index])
    observed = [context.stamp for context in rig.contexts if context.cells.size]
    assert observed == pytest.approx(stamps[: 12 - abs(lead)])
    rig.assert_sees(three_floors)


def test_a_fast_camera_gets_the_nearest_depth():
    rig = Rig(WITH_DEPTH)
    rig.show(METRES * 0, "32FC1", rig.ports.depth, stamp=0.0)
    rig.show(METRES, "32FC1", rig.ports.depth, stamp=1 / 60)
    rig.show(LABELS, stamp=1 / 60)
    rig.assert_sees(three_floors)


def test_depth_that_never_comes_is_reported():
    rig = Rig(WITH_DEPTH)
    rig.drive(three_floors, 3.5)
    assert ["camera.depth_topic" in note for note in rig.notes] == [True]
    assert not any(context.cells.size for context in rig.contexts)


def test_depth_from_another_lens_is_refused():
    rig = Rig(WITH_DEPTH)
    beside = Transform("optical", "infrared", (0.015, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))
    rig.loop.publish(rig.ports.tf_static, [beside])
    show_pair(rig, frame="infrared")
    assert not rig.contexts
    assert "registered" in rig.notes[0]


def test_ground_that_left_the_view_is_remembered_by_odometry():
    rig = Rig()
    rig.drive(three_floors, 2.5, speed=1.0, turn=0.3)
    rig.assert_sees(three_floors)
    x, _, stretches = rig.seen()
    assert rig.pose[0] > 2.0
    assert (stretches[x < 1.1] == DRY).sum() > 50


def test_a_gap_in_odometry_forgets_the_ground():
    rig = Rig()
    rig.drive(three_floors, 2.0, speed=1.0)
    rig.loop.jump_to(rig.loop.now + 5.0)
    rig.drive(three_floors, 0.1)
    assert rig.seen()[0].min() > 2.0


def test_a_floor_that_changes_is_doubted_at_once_and_then_believed():
    rig = Rig()
    rig.drive(everywhere(DRY), 1.0)
    rig.drive(everywhere(ICE), 0.1)
    assert not rig.contexts[-1].familiar[rig.seen()[2]].any()
    rig.drive(everywhere(ICE), 0.3)
    assert set(rig.seen()[2]) == {ICE}


@pytest.mark.parametrize("label", [0, 7, 255, 256 + DRY, -255])
def test_an_unknown_label_is_unfamiliar(label):
    rig = Rig()
    rig.show(np.full(LABELS.shape, label, "i4"), "32SC1")
    assert not rig.contexts[-1].familiar[rig.seen()[2]].any()


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (LABELS, {"frame": "elsewhere"}, "TF does not connect frame 'elsewhere'"),
        (LABELS, {"frame": "camera_link"}, "optical frame"),
        (LABELS, {"frame": "base_link"}, "not above the floor"),
        (LABELS, {"stamp": 100.0}, "stamps are off"),
        (METRES, {"encoding": "32FC1"}, "whole-number label"),
        (np.zeros((4, 4, 3), "u1"), {"encoding": "rgb8"}, "camera.segmentation_model"),
    ],
)
def test_an_unusable_image_is_reported(pixels, options, cause):
    rig = Rig()
    rig.show(pixels, **options)
    assert not rig.contexts
    assert cause in rig.notes[0]


@pytest.mark.parametrize("change", [{"fx": 0.0}, {"cy": math.nan}, {"width": 0}])
def test_an_uncalibrated_camera_is_reported(change):
    rig = Rig()
    rig.loop.publish(rig.ports.camera_info, dataclasses.replace(INFO, **change))
    rig.show(LABELS)
    assert (len(rig.contexts), len(rig.notes)) == (0, 1)


@pytest.mark.parametrize(
    "change", [{"encoding": "yuv422"}, {"step": 10}, {"height": 999}, {"width": 0}]
)
def test_a_malformed_image_is_refused(change):
    message = image_message(LABELS, "mono8")
    for name, value in change.items():
        setattr(message, name, value)
    with pytest.raises(InputError, match=r"encoding|does not hold"):
        read_image(message)


@pytest.mark.parametrize(("wrong", "is_familiar"), [(0.05, True), (0.35, False)])
def test_a_patch_of_mixed_labels_is_unfamiliar_and_the_clean_floor_beside_it_is_not(
    wrong, is_familiar
):
    rig, random = Rig(), np.random.default_rng(0)
    rig.drive(lambda x, y: np.where((y > 0) & (random.random(x.shape) < wrong), ICE, DRY), 0.5)
    x, y, stretches = rig.seen()
    familiar = rig.contexts[-1].familiar[stretches]
    assert (familiar[(x < 1.5) & (y > 0.4)] == is_familiar).all()
    assert familiar[y < -0.4].all()


def test_a_frozen_camera_does_not_carry_the_floors_along_with_the_robot():
    rig = Rig()
    rig.drive(three_floors, 0.5)
    frozen = render(three_floors, shrink=2)[0].astype(np.uint8)
    for _ in range(10):
        rig.drive(None, 0.1, speed=1.0)
        rig.show(frozen)
    rig.assert_sees(three_floors)
