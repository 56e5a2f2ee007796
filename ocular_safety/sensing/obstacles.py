"""Turns the beams of one message into a source's obstacle points."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.shape import misses_box, set_pose
from ocular_safety.robots.planar.sight import bearing_of
from ocular_safety.sensing.beams import AHEAD, LEFT, LOWEST, RANGE, TOO_CLOSE, TOP
from ocular_safety.sensing.points import TOUCHING, bound_chunks, move_point, pushed_out
from ocular_safety.sensing.speckles import MEMORY, sightings
from ocular_safety.sensing.views import fill_view, make_room

_MEMORY_RANGE = 3.0  # m
_MEMORY_POINTS = 8192
_THINNEST = 0.02  # m
_NOISE = 0.01  # m
_WIDE = 3  # beams
_STANDS_OUT = 0.15  # m in front of both neighbours
_UNSURE = math.inf  # in `until`, marks a new point that needs a closer look

Sweep = tuple[float, float, float, float]  # x, y, cos and sin of the base; or their change a beam


@kernel
def _remember(source: Struct, sensor: Struct, beams: Floats, beam_at_bearing: Integers) -> int:
    """Keeps the old points that the new view cannot show. Returns how many."""
    view, kept = source.views[0], 0
    view_x, view_y, stamp = view.pose.x, view.pose.y, source.stamp
    reach = max(_MEMORY_RANGE, sensor.range_min)
    if view.is_complete and not sensor.is_cloud:
        reach = sensor.range_min
    for index in range(source.count):
        x, y, is_kept = source.x[index], source.y[index], source.until[index] >= stamp
        # A point with no gap was never measured: it stood for "too close".
        if (x - view_x) ** 2 + (y - view_y) ** 2 < reach**2 and source.gap[index] > 0.0:
            bearing, distance = bearing_of(view, x, y)
            beam = beam_at_bearing[bearing]
            is_kept |= view.free[bearing] == 0.0 or (
                (distance < sensor.range_min and beams[RANGE, beam] == math.inf)
                or source.top[index] < distance * beams[LOWEST, beam]
            )
        if is_kept and kept < _MEMORY_POINTS:
            move_point(source, index, kept)
            kept += 1
    return kept


@kernel
def _width(ranges: Floats, beam: int, count: int) -> int:
    """How many beams, up to _WIDE, hit the thing that this one does before passing it."""
    behind, width = ranges[beam] + _STANDS_OUT, 1
    for step in (-1, 1):
        other = beam + step
        while (
            width < _WIDE
            and not ranges[other % count if other < 0 or other >= count else other] > behind
        ):
            width, other = width + 1, other + step
    return width


@kernel
def open_view(source: Struct, sensor: Struct, stamp: float, start: Triple) -> None:
    source.interval = stamp - source.stamp if source.view_count else math.inf
    source.stamp = stamp
    make_room(source)
    cos, sin = math.cos(start[2]), math.sin(start[2])
    x, y = start[0] + cos * sensor.x - sin * sensor.y, start[1] + sin * sensor.x + cos * sensor.y
    source.views[0].stamp = stamp
    set_pose(source.views[0].pose, x, y, start[2])


@kernel
def _placed(start: Sweep, step: Sweep, beam: int, x: float, y: float) -> tuple[float, float]:
    cos, sin = start[2] + beam * step[2], start[3] + beam * step[3]
    return (
        start[0] + beam * step[0] + cos * x - sin * y,
        start[1] + beam * step[1] + sin * x + cos * y,
    )


@kernel
def _return_of(origin: tuple[float, float], beams: Floats, beam: int) -> tuple[float, float]:
    distance = max(beams[RANGE, beam], TOUCHING)
    return origin[0] + distance * beams[AHEAD, beam], origin[1] + distance * beams[LEFT, beam]


@kernel
def _place_all(
    shape: Struct, source: Struct, sensor: Struct, beams: Floats, start: Sweep, step: Sweep
) -> None:
    """Writes a point for every beam after the remembered ones, in loops that vectorise."""
    count, ranges, first = beams.shape[1] - 1, beams[RANGE], source.count
    xs, ys, gaps = source.x[first:], source.y[first:], source.gap[first:]
    tops, untils = source.top[first:], source.until[first:]
    origin, increment = (sensor.x, sensor.y), sensor.increment
    for beam in range(count):
        x, y = _return_of(origin, beams, beam)
        xs[beam], ys[beam] = _placed(start, step, beam, x, y)
        gaps[beam], tops[beam] = ranges[beam] * increment, beams[TOP, beam]
    for beam in range(count):
        x, y = _return_of(origin, beams, beam)
        is_return = (ranges[beam] >= TOO_CLOSE) & (ranges[beam] < math.inf)
        untils[beam] = -math.inf if is_return & misses_box(shape, x, y, x, y, 0.0) else _UNSURE
    for before in range(count - 2):
        behind = ranges[before + 1] + _STANDS_OUT
        is_edge = (ranges[before] > behind) | (ranges[before + 2] > behind)
        untils[before + 1] = _UNSURE if is_edge else untils[before + 1]
    untils[0] = untils[count - 1] = _UNSURE


@kernel
def _is_confirmed(source: Struct, index: int, width: int) -> bool:
    """Whether a thin thing has shown there before. If often, its point is kept for a while."""
    gap = source.gap[index]
    # Far away, a thin pole falls between the beams of most scans.
    scans = max(3.0 * gap / _THINNEST - 2.0, 1.0) + 0.5
    window = min(scans * source.interval, MEMORY + source.interval / 2.0)
    # In a first scan there is nothing to compare with, so everything counts.
    least = 2 if source.interval == math.inf else width
    tolerance = _THINNEST + _NOISE + gap / 2.0
    seen = sightings(source, source.x[index], source.y[index], tolerance, window, 2, least)
    source.until[index] = source.stamp + (MEMORY if seen > 2 else 0.0)
    return seen >= 2


@kernel
def store_beams(
    shape: Struct,
    source: Struct,
    sensor: Struct,
    beams: Floats,
    beam_at_bearing: Integers,
    start: Triple,
    end: Triple,
) -> None:
    """After `open_view`. The base moved from `start` to `end` during the sweep."""
    count, ranges = beams.shape[1] - 1, beams[RANGE]
    fill_view(source.views[0], beams, beam_at_bearing, sensor.increment)
    source.count = first = _remember(source, sensor, beams, beam_at_bearing)
    origin = start[0], start[1], math.cos(start[2]), math.sin(start[2])
    step = (
        (end[0] - start[0]) / count,
        (end[1] - start[1]) / count,
        (math.cos(end[2]) - origin[2]) / count,
        (math.sin(end[2]) - origin[3]) / count,
    )
    _place_all(shape, source, sensor, beams, origin, step)
    untils, dropped = source.until[first:], 0
    for beam in range(count):
        index = first + beam
        if untils[beam] == _UNSURE:
            untils[beam], is_kept = -math.inf, TOO_CLOSE <= ranges[beam] < math.inf
            x, y = _return_of((sensor.x, sensor.y), beams, beam)
            if is_kept and not misses_box(shape, x, y, x, y, 0.0):
                x, y = pushed_out(shape, x, y, beams[AHEAD, beam], beams[LEFT, beam])
                source.x[index], source.y[index] = _placed(origin, step, beam, x, y)
            if is_kept and ranges[beam] > TOO_CLOSE and not sensor.is_cloud:
                width = _width(ranges, beam, count)
                is_kept = width >= _WIDE or _is_confirmed(source, index, width)
            if not is_kept:
                dropped += 1
                continue
        if dropped:
            move_point(source, index, index - dropped)
    source.count = first + count - dropped
    bound_chunks(source)
