"""Reduces a point cloud to a few readings a bearing, on a polar grid around the sensor."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, struct
from ocular_safety.robots.planar.layout import BEARINGS, SHAPE
from ocular_safety.robots.planar.sight import bearing_to
from ocular_safety.sensing.ranges import is_body

RINGS = 600
RING = 0.05  # m
CELL = struct(low="f4", high="f4", rise="f4", count="i4", nearest="f4", top="f4")
SETTINGS = struct(shape=SHAPE, drop_within="f8", min_height="f8", max_height="f8", max_grade="f8")
BLOCK = 1024  # points that are transformed together

_STEP = 0.05  # m from the floor up to `min_height`, and the most that ground rises unannounced
_USUAL_GRADE = math.tan(math.radians(20.0))
_ROUGHNESS = 0.015  # m
_SOLID = 4  # returns in a cell and its neighbours
_ABSURD = 1e6  # m


@kernel
def _transform(mount: Floats, us: Floats, vs: Floats, ws: Floats, block: Floats) -> None:
    """Fills rows of x, y, z from the sensor along the base's axes, and of range and bearing."""
    for row in range(3):
        out, a, b, c = block[row], mount[row, 0], mount[row, 1], mount[row, 2]
        for index in range(len(us)):
            out[index] = a * us[index] + b * vs[index] + c * ws[index]
    xs, ys, distances, bearings = block[0], block[1], block[3], block[4]
    for index in range(len(us)):
        x, y = xs[index], ys[index]
        distances[index] = np.float32(math.sqrt(x * x + y * y))  # as it is stored
        bearings[index] = bearing_to(x, y)


@kernel
def _sort(
    sensor: Struct,
    mount: Floats,
    points: Floats,
    cells: Structs,
    rays: Floats,
    places: Integers,
    polar: Floats,
) -> tuple[int, int]:
    """Lists the cell, range and height of the points that are not plainly floor.

    Returns how many points are finite, and how many are listed.
    """
    finite, listed, block = 0, 0, np.empty((5, BLOCK))
    near = sensor.shape.radius + math.hypot(mount[0, 3], mount[1, 3]) + RING
    for first in range(0, points.shape[1], BLOCK):
        end = min(first + BLOCK, points.shape[1])
        _transform(mount, points[0, first:end], points[1, first:end], points[2, first:end], block)
        for index in range(end - first):
            z, distance = block[2, index], block[3, index]
            # Some drivers put a point that gave no return at the origin.
            if not 0.0 < distance + abs(z) < _ABSURD:
                continue
            finite += 1
            if distance * distance + z * z < sensor.drop_within**2 or (
                distance < near
                and is_body(
                    sensor.shape, mount[0, 3] + block[0, index], mount[1, 3] + block[1, index]
                )
            ):
                continue
            bearing = int(block[4, index])
            rays[0, bearing] = max(rays[0, bearing], min(distance, RINGS * RING))
            if z < rays[1, bearing] * distance:
                rays[1, bearing] = z / distance
            if distance < (RINGS - 1) * RING:
                height, ring = np.float32(z + mount[2, 3]), int(distance / RING)
                cell = cells[bearing, ring]
                cell.low, cell.high = min(cell.low, height), max(cell.high, height)
                places[listed] = bearing * RINGS + ring
                polar[listed, 0], polar[listed, 1] = distance, height
                listed += height >= sensor.min_height
    return finite, listed


@kernel
def _is_wide_and_flat(cells: Structs, bearing: int, ring: int) -> bool:
    """As ground is, and a pole or a wall is not."""
    own = cells[bearing, ring].low
    for side in (-1, 0, 1):
        low, high = math.inf, -math.inf
        for other in range(max(ring - 2, 0), min(ring + 3, RINGS)):
            cell = cells[(bearing + side) % BEARINGS, other]
            low, high = min(low, cell.low), max(high, cell.high)
        if not (own - _STEP <= low <= high <= own + _STEP):
            return False
    return True


@kernel
def _follow_ground(sensor: Struct, cells: Structs, bearing: int, rings: int) -> None:
    """Walks outwards, and lets the ground rise only as a slope that has been seen could."""
    floor, steepest = sensor.min_height - _STEP, max(sensor.max_grade, _USUAL_GRADE)
    ground, ground_at, grade = floor, 0.0, 0.0
    for ring in range(rings):
        cell, gap = cells[bearing, ring], (ring + 0.5) * RING - ground_at
        allowed = min(steepest * (gap + RING) + _ROUGHNESS, _STEP + grade * gap)
        climb = cell.low - ground
        if climb < allowed or (
            climb <= sensor.max_grade * gap and _is_wide_and_flat(cells, bearing, ring)
        ):
            level = max(cell.low, floor)
            weight = gap / (gap + 0.3)
            grade += weight * (min(max((level - ground) / gap, 0.0), steepest) - grade)
            ground, ground_at = level, ground_at + gap
        cell.rise = ground - floor


@kernel
def _is_solid(cells: Structs, bearing: int, ring: int) -> bool:
    count = 0
    for side in (-1, 0, 1):
        for other in range(max(ring - 1, 0), ring + 2):
            count += cells[(bearing + side) % BEARINGS, other].count
    return count >= _SOLID


@kernel
def _list_returns(cells: Structs, reach: Floats, sensor_height: float, returns: Floats) -> int:
    """On each bearing, outwards up to the first solid one: the others may be snowflakes."""
    count = 0
    for bearing in range(BEARINGS):
        for ring in range(min(int(reach[bearing] / RING) + 1, RINGS - 1)):
            cell = cells[bearing, ring]
            if cell.count > 0:
                is_solid = _is_solid(cells, bearing, ring)
                returns[count, 0], returns[count, 1] = bearing, cell.nearest
                returns[count, 2], returns[count, 3] = cell.top - sensor_height, is_solid
                count += 1
                if is_solid:
                    break
    return count


@kernel
def reduce_cloud(
    settings: Structs,
    mount: Floats,
    points: Floats,
    cells: Structs,
    rays: Floats,
    places: Integers,
    polar: Floats,
    returns: Floats,
) -> int:
    """Fills `rays` with each bearing's reach and lowest slope, and counts the rows of `returns`.

    Gives -1 if no point is valid. `points` is [x, y, z][point]; `places` and `polar` are scratch
    for as many. `cells` and `rays` are to be as the last call left them.
    """
    sensor, reach = settings[0], rays[0]
    for bearing in range(BEARINGS):
        for cell in cells[bearing, : int(reach[bearing] / RING) + 1]:
            cell.low = cell.nearest = math.inf
            cell.high = cell.top = -math.inf
            cell.count = 0
        reach[bearing], rays[1, bearing] = 0.0, math.inf
    finite, listed = _sort(sensor, mount, points, cells, rays, places, polar)
    for bearing in range(BEARINGS):
        _follow_ground(sensor, cells, bearing, min(int(reach[bearing] / RING) + 1, RINGS))
    in_a_row = cells.reshape(-1)
    for index in range(listed):
        cell, distance, height = in_a_row[places[index]], polar[index, 0], polar[index, 1]
        if sensor.min_height <= height - cell.rise <= sensor.max_height:
            cell.count += 1
            cell.nearest, cell.top = min(cell.nearest, distance), max(cell.top, height)
    return _list_returns(cells, reach, mount[2, 3], returns) if finite else -1
