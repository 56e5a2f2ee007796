"""A figure as an address within a page, or as a file that is written atomically."""

import base64
import io
from pathlib import Path

from matplotlib.figure import Figure

from ocular_safety.files import write_atomically


def picture_of(figure: Figure, form: str = "png", dpi: float | None = None) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=form, dpi=dpi)
    return picture.getvalue()


def address_of(figure: Figure, dpi: float | None = None) -> str:
    return "data:image/png;base64," + base64.b64encode(picture_of(figure, dpi=dpi)).decode()


def save_figure(figure: Figure, file: Path, dpi: float | None = None) -> None:
    """In the format that the file's name ends in."""
    write_atomically(file, picture_of(figure, file.suffix[1:] or "png", dpi))
