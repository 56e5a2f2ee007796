"""Reduces a point cloud to one reading a bearing, on a polar grid around the sensor."""

import math

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, struct
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import norm, out_of
from ocular_safety.sensing.beams import AHEAD, LEFT, LOWEST, RANGE, REACH, TOP
from ocular_safety.sensing.obstacles import open_view, store_beams
from ocular_safety.sensing.ranges import is_body
from ocular_safety.sensing.speckles import sightings

RINGS = 600
RING = 0.05  # m
CELL = struct(low="f4", high="f4", rise="f4", count="i4", nearest="f4", top="f4")

_STEP = 0.05  # m from the floor up to `min_height`, and the most that ground rises unannounced
_USUAL_GRADE = math.tan(math.radians(20.0))
_ROUGHNESS = 0.015  # m
_SOLID = 4  # returns in a cell and its neighbours
_SIGHTINGS = 3


@kernel
def _sort(
    shape: Struct, sensor: Struct, mount: Floats, points: Floats, cells: Structs, beams: Floats
) -> int:
    """Overwrites each point with its bearing, range and height. Returns how many are finite."""
    finite = 0
    for index in range(points.shape[1]):
        u, v, w = points[0, index], points[1, index], points[2, index]
        x = mount[0, 0] * u + mount[0, 1] * v + mount[0, 2] * w
        y = mount[1, 0] * u + mount[1, 1] * v + mount[1, 2] * w
        z = mount[2, 0] * u + mount[2, 1] * v + mount[2, 2] * w
        distance, points[0, index] = float(np.float32(norm(x, y))), -1.0  # as it is stored
        # Some drivers put a point that gave no return at the origin.
        if not 0.0 < distance + abs(z) < 1e6:
            continue
        finite += 1
        if norm(distance, z) < sensor.drop_within or is_body(shape, sensor.x + x, sensor.y + y):
            continue
        bearing = int((math.atan2(y, x) / math.tau + 1.0) * BEARINGS + 0.5) % BEARINGS
        beams[REACH, bearing] = max(beams[REACH, bearing], min(distance, RINGS * RING))
        beams[LOWEST, bearing] = min(beams[LOWEST, bearing], z / distance)
        if distance < (RINGS - 1) * RING:
            height, cell = z + mount[2, 3], cells[bearing, int(distance / RING)]
            cell.low, cell.high = min(cell.low, height), max(cell.high, height)
            points[0, index], points[1, index], points[2, index] = bearing, distance, height
    return finite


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
def _nearest_obstacle(
    source: Struct, cells: Structs, beams: Floats, bearing: int, rings: int
) -> int:
    """The ring of the first return that is no snowflake, or -1."""
    found = -1
    for ring in range(rings):
        cell = cells[bearing, ring]
        if cell.count == 0:
            continue
        ahead, left = cell.nearest * beams[AHEAD, bearing], cell.nearest * beams[LEFT, bearing]
        x, y = out_of(source.views[0].pose, ahead, left)
        least = _SIGHTINGS if _is_solid(cells, bearing, ring) else 1
        tolerance, window = 0.02 + 0.015 * cell.nearest, 1.5 * source.interval
        seen = sightings(source, x, y, tolerance, window, _SIGHTINGS, least)
        # Until there are clouds to compare with, every return counts.
        if seen >= min(_SIGHTINGS, source.messages):
            found = ring
            break
    return found


@kernel
def read_cloud(
    states: Structs,
    sources: Structs,
    sensors: Structs,
    mount: Floats,
    points: Floats,
    cells: Structs,
    beams: Floats,
    beam_at_bearing: Integers,
    stamp: float,
    pose: Triple,
) -> bool:
    """`points` is [x, y, z][point], and is used up. False if none of them is valid."""
    shape, sensor = states[0].shape, sensors[0]
    source = sources[sensor.number]
    for bearing in range(BEARINGS):
        for cell in cells[bearing, : int(beams[REACH, bearing] / RING) + 1]:
            cell.low = cell.nearest = math.inf
            cell.high = cell.top = -math.inf
            cell.count = 0
        beams[REACH, bearing], beams[LOWEST, bearing] = 0.0, math.inf
    if _sort(shape, sensor, mount, points, cells, beams) == 0 and not sensor.invalid_is_free:
        return False
    for bearing in range(BEARINGS):
        _follow_ground(sensor, cells, bearing, min(int(beams[REACH, bearing] / RING) + 1, RINGS))
    for index in range(points.shape[1]):
        if points[0, index] >= 0.0:
            distance, height = points[1, index], points[2, index]
            cell = cells[int(points[0, index]), int(distance / RING)]
            if sensor.min_height <= height - cell.rise <= sensor.max_height:
                cell.count += 1
                cell.nearest, cell.top = min(cell.nearest, distance), max(cell.top, height)

    open_view(source, sensor, stamp, pose)
    source.messages = source.messages + 1 if source.interval < math.inf else 1
    for bearing in range(BEARINGS):
        reach = beams[REACH, bearing]
        ring = _nearest_obstacle(
            source, cells, beams, bearing, min(int(reach / RING) + 1, RINGS - 1)
        )
        beams[RANGE, bearing] = math.inf if reach > 0.0 or sensor.invalid_is_free else math.nan
        if ring >= 0:
            beams[RANGE, bearing] = cells[bearing, ring].nearest
            beams[TOP, bearing] = cells[bearing, ring].top - mount[2, 3]
        if sensor.invalid_is_free:
            beams[REACH, bearing] = RINGS * RING
            beams[LOWEST, bearing] = -math.inf
    store_beams(shape, source, sensor, beams, beam_at_bearing, pose, pose)
    return True
