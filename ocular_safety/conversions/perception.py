"""Scans and images."""

import array

import numpy as np

from ocular_safety.conversions.common import Message, read_stamp, write_header
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import CameraInfo, Image, Scan

_SCAN_FIELDS = ("angle_min", "angle_increment", "range_min", "range_max", "time_increment")
# An encoding's pixel type and channel count.
_ENCODINGS = {
    "mono8": ("u1", 1),
    "8UC1": ("u1", 1),
    "16UC1": ("u2", 1),
    "mono16": ("u2", 1),
    "32SC1": ("i4", 1),
    "32FC1": ("f4", 1),
    "rgb8": ("u1", 3),
    "bgr8": ("u1", 3),
    "rgba8": ("u1", 4),
    "bgra8": ("u1", 4),
}


def read_scan(message: Message) -> Scan:
    return Scan(
        stamp=read_stamp(message.header),
        frame=message.header.frame_id,
        ranges=np.asarray(message.ranges, np.float32),
        **{name: getattr(message, name) for name in _SCAN_FIELDS},
    )


def write_scan(message: Message, scan: Scan) -> None:
    write_header(message.header, scan.stamp, scan.frame)
    for name in _SCAN_FIELDS:
        setattr(message, name, float(getattr(scan, name)))
    message.angle_max = scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)
    message.ranges = array.array("f", scan.ranges.astype(np.float32).tobytes())


def read_image(message: Message) -> Image:
    """One channel as [row][column], or colour as [row][column][red, green, blue]."""
    if message.encoding not in _ENCODINGS:
        raise InputError(f"the encoding '{message.encoding}' is none of {', '.join(_ENCODINGS)}")
    code, channels = _ENCODINGS[message.encoding]
    pixel = np.dtype((">" if message.is_bigendian else "<") + code)
    height, width, step = message.height, message.width, message.step
    if not 0 < width * channels * pixel.itemsize <= step or not 0 < height * step <= len(
        message.data
    ):
        raise InputError(f"the image's data does not hold {width}x{height} pixels")
    strides = step, channels * pixel.itemsize, pixel.itemsize
    pixels = np.ndarray((height, width, channels), pixel, message.data, strides=strides)
    colours = [2, 1, 0] if message.encoding.startswith("bgr") else slice(3)
    chosen = pixels[..., 0] if channels == 1 else pixels[..., colours]
    return Image(
        read_stamp(message.header), message.header.frame_id, chosen.astype(code, copy=False)
    )


def write_image(message: Message, image: Image) -> None:
    write_header(message.header, image.stamp, image.frame)
    pixels = np.atleast_3d(image.pixels)
    message.height, message.width, channels = pixels.shape
    form = pixels.dtype.str[1:], channels
    encodings = [name for name, known in _ENCODINGS.items() if known == form]
    if not encodings:
        raise InputError(f"no image encoding has {channels} channels of {pixels.dtype}")
    message.encoding, message.is_bigendian = encodings[0], int(pixels.dtype.str[0] == ">")
    message.step = message.width * channels * pixels.itemsize
    message.data = array.array("B", pixels.tobytes())


def read_camera_info(message: Message) -> CameraInfo:
    fx, _, cx, _, fy, cy, *_ = map(float, message.k)
    header = message.header
    return CameraInfo(
        read_stamp(header), header.frame_id, message.width, message.height, fx, fy, cx, cy
    )


def write_camera_info(message: Message, info: CameraInfo) -> None:
    write_header(message.header, info.stamp, info.frame)
    message.width, message.height = info.width, info.height
    message.k = np.array([info.fx, 0.0, info.cx, 0.0, info.fy, info.cy, 0.0, 0.0, 1.0])
