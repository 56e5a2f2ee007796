"""Colour cameras: a user's segmentation model, and its temperature."""

import numpy as np
import pytest
from camera_rig import DRY, ICE, WET, Rig, render, three_floors
from commands import error_of, json_of, output_of
from onnx_models import colour_segmenter, dynamics_model
from PIL import Image

from ocular_safety.errors import InputError

GAIN, PLANTED = 12.0, 2.5
LABELS = render(three_floors)[0]
COLOURS = (255 * np.eye(4, 3, -1)).astype("u1")[LABELS]


def colour_rig(folder, model, temperature=1.0):
    (folder / "model.onnx").write_bytes(model)
    file = str(folder / "model.onnx")
    return Rig({"camera.segmentation_model": file, "camera.temperature": temperature})


@pytest.mark.parametrize("size", [("h", "w"), (60, 80)])
@pytest.mark.parametrize("encoding", ["rgb8", "bgr8", "rgba8", "bgra8"])
def test_colours_become_floors(tmp_path, encoding, size):
    rig = colour_rig(tmp_path, colour_segmenter(GAIN, size))
    pixels = COLOURS[..., ::-1] if encoding.startswith("bgr") else COLOURS
    if "a" in encoding:
        pixels = np.dstack([pixels, np.full(LABELS.shape, 255, "u1")])
    rig.show(pixels, encoding, padding=2)
    rig.assert_sees(three_floors)


@pytest.mark.parametrize(
    ("temperature", "stretches"), [(1.0, {DRY, WET, ICE}), (2.0, {DRY, WET, 0})]
)
def test_doubtful_pixels_count_as_unknown(tmp_path, temperature, stretches):
    rig, pixels = colour_rig(tmp_path, colour_segmenter(GAIN), temperature), COLOURS.copy()
    pixels[LABELS == ICE] = 0, 0, 85  # a logit of 4: 95 % sure, and 71 % at a temperature of 2
    rig.show(pixels, "rgb8")
    assert set(rig.seen()[2]) == stretches
    assert not rig.contexts[-1].familiar[0]


def test_logits_that_are_nan_count_as_unknown(tmp_path):
    rig = colour_rig(tmp_path, colour_segmenter(np.nan))
    rig.show(COLOURS, "rgb8")
    assert set(rig.seen()[2]) == {0}


def test_a_model_of_another_kind_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"needs to map float32 \[1, 3, H, W\]"):
        colour_rig(tmp_path, dynamics_model())


@pytest.fixture
def held_out(tmp_path):
    """Labels are drawn from the model's own softmax at the planted temperature."""
    random = np.random.default_rng(0)
    model, images, labels = tmp_path / "model.onnx", tmp_path / "images", tmp_path / "labels"
    model.write_bytes(colour_segmenter(GAIN))
    images.mkdir()
    labels.mkdir()
    for number in range(4):
        colours = random.integers(256, size=(90, 120, 3), dtype="u1")
        logits = np.dstack([np.zeros((90, 120)), GAIN * (colours / 255)])
        drawn = (logits / PLANTED + random.gumbel(size=logits.shape)).argmax(axis=2).astype("u1")
        drawn[:10] = 255
        Image.fromarray(colours).save(images / f"{number}.bmp")
        Image.fromarray(drawn.repeat(2, 0).repeat(2, 1)).save(labels / f"{number}.png")
    return model, images, labels


def test_a_planted_temperature_is_recovered(held_out):
    fit = json_of("fit-temperature", *held_out)
    assert fit["temperature"] == pytest.approx(PLANTED, rel=0.03)
    assert fit["pixels"] == 4 * 80 * 120
    assert fit["calibration_error_after"] < 0.015 < 0.1 < fit["calibration_error_before"]
    assert f"camera.temperature: {fit['temperature']:.3f}" in output_of(
        "fit-temperature", *held_out
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.unlink(), "no label image for 0.bmp"),
        (lambda file: file.write_bytes(file.read_bytes()[:200]), "cannot be read as an image"),
        (lambda file: Image.new("RGB", (4, 4)).save(file), "one whole-number label a pixel"),
        (lambda file: Image.new("L", (4, 4), 9).save(file), "labels from 0 to 3"),
    ],
)
def test_a_bad_label_image_is_named(held_out, spoil, cause):
    spoil(held_out[2] / "0.png")
    assert cause in error_of("fit-temperature", *held_out)
