"""`fit-temperature`: makes a segmentation model's confidence mean what it says."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from ocular_safety.cli.common import AsJson, print_json, show_progress
from ocular_safety.cli.groups import app


@app.command()
def fit_temperature(
    model: Annotated[Path, typer.Argument(help="The ONNX segmentation model.")],
    images: Annotated[Path, typer.Argument(help="A folder of images that it was not trained on.")],
    labels: Annotated[Path, typer.Argument(help="A folder of label images with the same names.")],
    as_json: AsJson = False,
) -> None:
    """Find camera.temperature for a segmentation model, from held-out images."""
    from ocular_safety.context.segmentation import Segmenter
    from ocular_safety.logs.labelled_images import paired_files
    from ocular_safety.training.vision import temperature

    pixels = temperature.labelled_logits(
        Segmenter(model), paired_files(images, labels), show_progress
    )
    fit = temperature.fit_temperature(*pixels)
    if as_json:
        print_json(dataclasses.asdict(fit))
        return
    print(f"camera.temperature: {fit.temperature:.3f}")
    print(
        f"On {fit.pixels:,} pixels, {fit.accuracy:.1%} of them labelled right, the calibration "
        f"error goes from {fit.calibration_error_before:.1%} to {fit.calibration_error_after:.1%}."
    )
