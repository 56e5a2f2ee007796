"""Turns a camera's images into votes on the ground."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import CameraInfo, Image
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.ground_projection import (
    UNKNOWN_LABEL,
    GroundGrid,
    Intrinsics,
    project_votes,
)

Pixel = TypeVar("Pixel", bound=np.generic)

_MILLIMETRE = np.float32(0.001)
_LEAST_HEIGHT = 0.01  # m
_STEEPEST_RISE = 0.3  # of the optical axis; a body frame's z rises more, even pitched 70° down
_SAME_LENS = 0.005  # m, and about as many radians


class Camera:
    def __init__(self, labels: Sequence[int], frames: Frames, ground_height: float) -> None:
        self.info: CameraInfo | None = None
        self._frames, self._ground_height, self._floor_count = frames, ground_height, len(labels)
        self._floor_of_label = np.full(UNKNOWN_LABEL + 1, UNKNOWN_LABEL, np.uint8)
        self._floor_of_label[list(labels)] = range(len(labels))

    def votes(self, image: Image, depth: Image | None, grid: GroundGrid) -> Integers:
        """[channel][x][y]: channel 0 is any label but a calibrated floor's, which follow."""
        if self.info is None:
            raise InputError("no CameraInfo has arrived on camera.info_topic")
        mount = self._frames.mount(image.frame, image.stamp)
        if mount is None:
            raise InputError(f"TF does not connect frame '{image.frame}' to '{self._frames.base}'")
        lens = None if depth is None else self._frames.mount(depth.frame)
        if lens is not None and np.abs(lens - mount).max() > _SAME_LENS:
            raise InputError("camera.depth_topic needs depth that is registered to camera.topic")
        mount = mount.copy()
        mount[2, 3] -= self._ground_height
        if mount[2, 3] < _LEAST_HEIGHT:
            raise InputError("the camera is not above the floor: check TF and camera.ground_height")
        if mount[2, 2] > _STEEPEST_RISE:
            raise InputError(f"frame '{image.frame}' looks upwards: is it the optical frame?")
        floors = self._floors(image.pixels)
        height, width = floors.shape
        metres = None if depth is None else resampled(_metres(depth.pixels), height, width)
        intrinsics = _scaled(self.info, height, width)
        return project_votes(floors, metres, intrinsics, mount, grid, self._floor_count)

    def _floors(self, labels: Integers | Floats) -> NDArray[np.uint8]:
        if labels.ndim != 2 or labels.dtype.kind == "f":
            raise InputError(
                "camera.topic needs one whole-number label a pixel; "
                "for colour images, set camera.segmentation_model"
            )
        if labels.dtype == np.uint8:  # `take` would first widen every pixel to 64 bits
            floors = labels.tobytes().translate(self._floor_of_label.tobytes())
            return np.frombuffer(floors, np.uint8).reshape(labels.shape)
        indices = (
            np.where(labels < 0, UNKNOWN_LABEL, labels) if labels.dtype.kind == "i" else labels
        )
        return self._floor_of_label.take(np.asarray(indices, dtype=np.intp), mode="clip")


def _metres(depth: Integers | Floats) -> Floats:
    if depth.ndim == 2 and depth.dtype == np.uint16:
        return np.multiply(depth, _MILLIMETRE, dtype=np.float32)
    if depth.ndim == 2 and depth.dtype.kind == "f":
        return np.asarray(depth, np.float32)
    raise InputError("camera.depth_topic needs 16UC1 millimetres or 32FC1 metres")


def resampled(pixels: NDArray[Pixel], height: int, width: int) -> NDArray[Pixel]:
    """The nearest pixels, since a blend of two depths or labels is neither."""
    if pixels.shape[:2] == (height, width):
        return pixels
    rows, columns = (
        ((np.arange(size) + 0.5) * given / size).astype(int)
        for size, given in zip((height, width), pixels.shape, strict=False)
    )
    nearest: NDArray[Pixel] = pixels[np.ix_(rows, columns)]
    return nearest


def _scaled(info: CameraInfo, height: int, width: int) -> Intrinsics:
    """Label images are often smaller than the camera's own."""
    if not (info.width > 0 and info.height > 0):
        raise InputError("the CameraInfo has no width or height")
    across, down = width / info.width, height / info.height
    cx, cy = (info.cx + 0.5) * across - 0.5, (info.cy + 0.5) * down - 0.5
    return Intrinsics(info.fx * across, info.fy * down, cx, cy)
