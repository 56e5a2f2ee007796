"""What the demos' animations share."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ocular_safety.files import write_atomically

ROBOT, ENVELOPE, BAD, GOOD, WALL = "#e8820c", "#1f6fd0", "#c62828", "#2e7d32", "#444444"
_FRAME = 0.1  # s
_LAST_FRAME = 2.0  # s


class Panel(Protocol):
    duration: float
    moving: list[Artist]

    def show(self, time: float) -> None: ...


def save_gif(figure: Figure, panels: Sequence[Panel], file: Path) -> None:
    canvas: Any = FigureCanvasAgg(figure)
    for panel in panels:
        for artist in panel.moving:
            artist.set_animated(True)
    canvas.draw()
    background, frames = canvas.copy_from_bbox(figure.bbox), []
    for time in np.arange(0.0, max(panel.duration for panel in panels) + _FRAME, _FRAME):
        canvas.restore_region(background)
        for panel in panels:
            panel.show(float(time))
            for artist in panel.moving:
                figure.draw_artist(artist)
        frames.append(Image.fromarray(np.array(canvas.buffer_rgba())[..., :3]))
    # One palette for all frames keeps the colours still and the file small.
    samples = np.vstack([np.asarray(frames[len(frames) // 2]), np.asarray(frames[-1])])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [1000 * _FRAME] * len(rest) + [1000 * _LAST_FRAME]
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    write_atomically(file, gif.getvalue())
