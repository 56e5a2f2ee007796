"""A figure as bytes, or as a file that is written atomically."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from ocular_safety.files import write_atomically


def picture_of(figure: Figure, form: str = "png", dpi: float | None = None) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=form, dpi=dpi)
    return picture.getvalue()


def save_figure(figure: Figure, file: Path) -> None:
    """In the format that the file's name ends in."""
    write_atomically(file, picture_of(figure, file.suffix[1:] or "png"))
