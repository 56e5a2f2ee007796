"""Point clouds, ranges and polygons."""

import array
from collections.abc import Callable

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conversions.common import Message, flat, read_stamp, shaped, write_header
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import MAX_CLOUD_POINTS, Cloud, Outline, Range, ReducedCloud

_FLOATS = {7: "f4", 8: "f8"}  # by PointField's datatype
_POINT_STEP = 16  # bytes, as PCL pads x, y and z
_REDUCED = {"sensor": (-1,), "reach": (-1,), "lowest": (-1,), "returns": (-1, 4), "sample": (-1, 3)}


def read_cloud(message: Message) -> Cloud:
    """A malformed cloud is a record too, so that the filter stops for it and says why."""
    stamp, frame = read_stamp(message.header), message.header.frame_id
    try:
        return Cloud(stamp, frame, _points(message))
    except InputError as error:
        return Cloud(stamp, frame, np.zeros((0, 3)), str(error))


def _points(message: Message) -> Floats:
    height, width, step = message.height, message.width, message.point_step
    if height * width > MAX_CLOUD_POINTS:
        raise InputError(f"the cloud has more than {MAX_CLOUD_POINTS:,} points")
    points = np.empty((3, height, width), np.float32)
    fields = {field.name: field for field in message.fields}
    # Many drivers leave row_step unset in a cloud of one row.
    strides = max(message.row_step, width * step), step
    for values, name in zip(points, "xyz", strict=True):
        if not values.size:
            break
        if name not in fields or fields[name].datatype not in _FLOATS:
            raise InputError(f"the cloud has no float field '{name}'")
        kind = np.dtype((">" if message.is_bigendian else "<") + _FLOATS[fields[name].datatype])
        end = fields[name].offset + kind.itemsize
        if end > step or (height - 1) * strides[0] + (width - 1) * step + end > len(message.data):
            raise InputError(f"the cloud's data does not hold {width}x{height} points")
        values[:] = np.ndarray(values.shape, kind, message.data, fields[name].offset, strides)
    return points.reshape(3, -1).T


def write_cloud(message: Message, cloud: Cloud, new_field: Callable[..., Message]) -> None:
    write_header(message.header, cloud.stamp, cloud.frame)
    message.fields = [
        new_field(name=name, offset=4 * place, datatype=7, count=1)
        for place, name in enumerate("xyz")
    ]
    count = len(cloud.points)
    message.height, message.width, message.point_step = 1, count, _POINT_STEP
    message.row_step = _POINT_STEP * count
    message.data = array.array("B", [0]) * message.row_step
    np.frombuffer(message.data, "<f4").reshape(count, _POINT_STEP // 4)[:, :3] = cloud.points


def read_reduced_cloud(message: Message) -> ReducedCloud:
    arrays = {name: shaped(getattr(message, name), *shape) for name, shape in _REDUCED.items()}
    header = message.header
    return ReducedCloud(read_stamp(header), header.frame_id, **arrays, problem=message.problem)


def write_reduced_cloud(message: Message, cloud: ReducedCloud) -> None:
    write_header(message.header, cloud.stamp, cloud.frame)
    message.problem = cloud.problem
    for name in _REDUCED:
        setattr(message, name, flat(getattr(cloud, name)))


def read_range(message: Message) -> Range:
    return Range(
        read_stamp(message.header),
        message.header.frame_id,
        message.field_of_view,
        message.min_range,
        message.max_range,
        message.range,
    )


def read_outline(message: Message) -> Outline:
    corners = np.array([(point.x, point.y) for point in message.polygon.points]).reshape(-1, 2)
    return Outline(read_stamp(message.header), message.header.frame_id, corners)
