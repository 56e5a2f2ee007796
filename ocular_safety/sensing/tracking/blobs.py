"""Cuts a scan into walls, which never move, and blobs, which may."""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, kernel
from ocular_safety.records.tracks import MAX_TRACKS
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.beams import AHEAD, LEFT, RANGE, TOO_CLOSE
from ocular_safety.sensing.tracking.layout import ANCHORS

_FARTHEST = 12.0  # m
_WIDEST = 1.5  # m
_JUMP = 0.08  # m between two beams on one surface, besides twice their spacing
_NOTCH = 0.1  # m deep, between two people who walk abreast
_LEG = 0.11  # m of radius, at most
_ROUNDEST = 0.3  # m; a wider thing's centre is taken to lie no deeper than for this radius
_HOLE, _HOLE_ANGLE = 0.25, math.radians(10.0)  # the widest gap of no returns in a surface
_DISTRUST = 100  # scans after a wall had one
_THINNEST = 0.05  # m
_SNOWFALL = 1, 8, 25  # flakes in a scan, above each of which a blob needs one more beam


@kernel
def wrapped(beam: int, count: int) -> int:
    return beam - count if beam >= count else beam + count if beam < 0 else beam


@kernel
def _joins(first: float, second: float, increment: float) -> bool:
    return abs(first - second) <= _JUMP + 2.0 * increment * first


@kernel
def _across_hole(ranges: Floats, last: int, end: int, increment: float) -> int:
    """The beam on which a surface goes on after some that gave no return, or else `last`."""
    count, previous = len(ranges), ranges[wrapped(last, len(ranges))]
    for beam in range(
        last + 1, min(last + 1 + int(min(_HOLE / previous, _HOLE_ANGLE) / increment), end)
    ):
        distance = ranges[wrapped(beam, count)]
        if distance < math.inf:
            return (
                beam
                if _joins(previous, distance, increment * (beam - last)) and beam > last + 1
                else last
            )
    return last


@kernel
def _run_end(
    tracker: Struct, ranges: Floats, first: int, end: int, increment: float
) -> tuple[int, int, float]:
    """The last beam on the surface that `first` hits, the hits, and the sum of their ranges."""
    count, last, hits, tracker.holes = len(ranges), first, 1, 0
    total = previous = nearest = peak = ranges[wrapped(first, count)]
    while last + 1 < end:
        beam, distance = last + 1, ranges[wrapped(last + 1, count)]
        if not _joins(previous, distance, increment):
            # A snowflake does not end a surface, but what may be a distant leg does.
            is_flake = distance < previous and distance * increment < _THINNEST
            is_dropout = not distance < math.inf
            if is_dropout and (last - first + 1) * increment > min(
                2.0 * _LEG / previous, _HOLE_ANGLE
            ):
                beam = _across_hole(ranges, last, end, increment)
                tracker.holes += beam > last
                if beam == last:
                    break
            else:
                beam, is_leg = last + 2, distance < previous and not is_flake
                if (
                    is_leg
                    or beam >= end
                    or not _joins(previous, ranges[wrapped(beam, count)], increment)
                ):
                    break
                tracker.flakes += is_flake
            distance = ranges[wrapped(beam, count)]
        if peak > max(nearest, distance) + _NOTCH:
            break
        nearest, peak = (
            min(nearest, distance),
            distance if distance < nearest else max(peak, distance),
        )
        last, hits, total, previous = beam, hits + 1, total + distance, distance
    return last, hits, total


@kernel
def _keep_blob(tracker: Struct) -> None:
    """The last slot is for the blob in the making, so in dense clutter the farthest gives way."""
    blobs = tracker.blobs
    if tracker.blob_count < MAX_TRACKS - 1:
        tracker.blob_count += 1
        return
    farthest = 0
    for index in range(MAX_TRACKS):
        if norm(blobs[index].x, blobs[index].y) > norm(blobs[farthest].x, blobs[farthest].y):
            farthest = index
    blobs[farthest] = blobs[MAX_TRACKS - 1]


@kernel
def _shape_blob(blob: Struct, sensor: Struct, beams: Floats, mean: float) -> None:
    count = beams.shape[1] - 1
    half = mean * sensor.increment * (blob.last - blob.first + 1) / 2.0
    # A disc's centre lies behind the mean of its outline by a quarter of pi times its radius.
    depth = mean + math.pi / 4.0 * min(half, _ROUNDEST)
    one, other = (
        wrapped((blob.first + blob.last) // 2, count),
        wrapped((blob.first + blob.last + 1) // 2, count),
    )
    x = depth * (beams[AHEAD, one] + beams[AHEAD, other]) / 2.0
    y = depth * (beams[LEFT, one] + beams[LEFT, other]) / 2.0
    blob.x, blob.y, blob.radius, blob.distance = sensor.x + x, sensor.y + y, half, mean
    for beam in (wrapped(blob.first, count), wrapped(blob.last, count)):
        distance = beams[RANGE, beam]
        edge = norm(distance * beams[AHEAD, beam] - x, distance * beams[LEFT, beam] - y)
        blob.radius = max(blob.radius, edge)


@kernel
def find_blobs(tracker: Struct, sensor: Struct, beams: Floats) -> None:
    count, increment = beams.shape[1] - 1, sensor.increment
    ranges, stride = beams[RANGE, :count], count // ANCHORS + 1
    least_hits = 1 + int(tracker.distrust > 0)
    for flakes in _SNOWFALL:
        least_hits += tracker.flakes > flakes
    tracker.blob_count = tracker.anchor_count = tracker.flakes = 0
    first, tracker.distrust = 0, max(tracker.distrust - 1, 0)
    if sensor.is_circle and _joins(ranges[0], ranges[-1], increment):
        first = wrapped(_run_end(tracker, ranges, 0, count, increment)[0] + 1, count)
    end = first + count
    while first < end:
        if not TOO_CLOSE < ranges[wrapped(first, count)] < math.inf:
            first += 1
            continue
        last, hits, total = _run_end(tracker, ranges, first, end, increment)
        mean, near, far = total / hits, ranges[wrapped(first, count)], ranges[wrapped(last, count)]
        width = mean * increment * (last - first + 1)
        before, after = ranges[wrapped(first - 1, count)], ranges[wrapped(last + 1, count)]
        is_cut = not (before > near and after > far)
        if norm(width, near - far) > _WIDEST:
            if tracker.holes > 0:
                tracker.distrust = _DISTRUST
            for beam in range(first + stride - 1 - (first - 1) % stride, last, stride):
                tracker.anchors[tracker.anchor_count] = wrapped(beam, count)
                tracker.anchor_count += 1
        elif mean < _FARTHEST and (hits > 1 or not is_cut):
            tracker.flakes += hits == 1 and width < _THINNEST
            blob = tracker.blobs[tracker.blob_count]
            blob.first, blob.last, blob.hits, blob.is_cut = first, last, hits, is_cut
            blob.is_faint = hits < least_hits or width < _THINNEST
            _shape_blob(blob, sensor, beams, mean)
            blob.is_leg, blob.is_stance = blob.radius < _LEG, False
            _keep_blob(tracker)
        first = last + 1
