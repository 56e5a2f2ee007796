"""Reads colour images and their label images from two folders."""

from pathlib import Path

import numpy as np
from PIL import Image

from ocular_safety.arrays import Integers
from ocular_safety.errors import InputError

_SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".ppm", ".pgm", ".tif", ".tiff"


def paired_files(images: Path, labels: Path) -> list[tuple[Path, Path]]:
    """Each image with the label image of the same name, whatever their suffixes."""
    label_files, pairs = {file.stem: file for file in _image_files(labels)}, []
    for file in _image_files(images):
        if file.stem not in label_files:
            raise InputError(f"{labels} has no label image for {file.name}")
        pairs.append((file, label_files[file.stem]))
    return pairs


def read_colours(file: Path) -> Integers:
    return np.asarray(_read(file).convert("RGB"))


def read_labels(file: Path) -> Integers:
    """A palette image gives its indices."""
    labels = np.asarray(_read(file))
    if labels.ndim != 2 or labels.dtype.kind == "f":
        raise InputError(f"{file} needs one whole-number label a pixel")
    return labels.astype(np.int32)


def _image_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files = sorted(file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES)
    if not files:
        raise InputError(f"{folder} holds no images")
    return files


def _read(file: Path) -> Image.Image:
    try:
        with Image.open(file) as image:
            return image.copy()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} cannot be read as an image: {error}") from None
