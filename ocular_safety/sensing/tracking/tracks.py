"""Follows blobs from scan to scan. One is a mover once it has speed and has entered free space."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.records.tracks import MAX_TRACKS
from ocular_safety.robots.planar.crowd import STANDING
from ocular_safety.robots.planar.shape import into, norm, out_of, set_pose
from ocular_safety.sensing.beams import RANGE
from ocular_safety.sensing.tracking.blobs import find_blobs
from ocular_safety.sensing.tracking.layout import SWEEPS
from ocular_safety.sensing.tracking.movers import close_report, report
from ocular_safety.sensing.tracking.sweeps import align, intrudes, placed

_LEAST_INTERVAL, _LONGEST_INTERVAL = 0.07, 1.0  # s
_WANDER = 0.4  # m²/s³ of white acceleration
_NOISE, _CUT_NOISE = 0.06, 0.2  # m
_FIRST_SPEED = 1.5  # m/s, as a standard deviation
_GATE, _WIDEST_GATE = 0.3, 0.8  # m
_SIGHTINGS, _THIN_SIGHTINGS = 3, 5
_THIN = 2  # beams; a pole that earlier beams missed would pass for an intruder
_TRAVEL = 0.6  # m, which no change in the outline of a standing thing explains
_PATIENCE, _MOVER_PATIENCE = 0.25, 0.65  # s out of sight
_RENEWAL = 0.25  # s after which a mover's evidence is sought anew
# Without it, a mover is a plain obstacle again after this long, or sooner if it never travelled.
_SETTLED, _DOUBTED = 3.0, 0.55  # s
_BODY = 0.2  # m; the least radius, since a body overhangs its legs
_SHRINKING = 0.95  # of a radius, for each scan


@kernel
def _carry(pose: Struct, previous: Struct, origin: Struct, measured: Struct) -> None:
    """Sets `pose` to be to `previous` as `measured` is to `origin`."""
    x, y = into(origin, measured.x, measured.y)
    pose.x, pose.y = out_of(previous, x, y)
    cos = origin.cos * measured.cos + origin.sin * measured.sin
    sin = origin.cos * measured.sin - origin.sin * measured.cos
    cos, sin = previous.cos * cos - previous.sin * sin, previous.sin * cos + previous.cos * sin
    pose.cos, pose.sin = cos / norm(cos, sin), sin / norm(cos, sin)


@kernel
def _has_travelled(track: Struct) -> bool:
    return norm(track.x - track.first_x, track.y - track.first_y) > _TRAVEL


@kernel
def _is_mover(track: Struct) -> bool:
    return bool(track.stamp - track.moved_at < (_SETTLED if _has_travelled(track) else _DOUBTED))


@kernel
def _may_have_moved(track: Struct, blob: Struct) -> bool:
    if track.stamp - track.moved_at < _RENEWAL or norm(track.vx, track.vy) <= STANDING:
        return False
    if blob.hits <= _THIN:
        return track.sightings >= _THIN_SIGHTINGS and _has_travelled(track)
    return bool(track.sightings >= _SIGHTINGS)


@kernel
def _associate(tracker: Struct, stamp: float) -> None:
    """Each track chooses its nearest blob, and each blob the nearest of those that chose it."""
    for blob in tracker.blobs[: tracker.blob_count]:
        blob.track = -1
    for index in range(tracker.track_count):
        track = tracker.tracks[index]
        dt, is_mover = stamp - track.stamp, _is_mover(track)
        x, y = track.x + track.vx * dt, track.y + track.vy * dt
        least = min(_GATE + 1.5 * dt * math.sqrt(track.velocity_variance), _WIDEST_GATE) ** 2
        track.blob = -1
        for number in range(tracker.blob_count):
            blob = tracker.blobs[number]
            squared = (blob.x - x) ** 2 + (blob.y - y) ** 2
            if squared < least and (is_mover or not blob.is_faint):
                track.blob, least = number, squared
        track.distance = math.sqrt(least)
        if track.blob >= 0:
            blob = tracker.blobs[track.blob]
            if blob.track < 0 or track.distance < tracker.tracks[blob.track].distance:
                blob.track = index


@kernel
def _update(track: Struct, blob: Struct, stamp: float) -> None:
    dt, wander = stamp - track.stamp, _WANDER * (stamp - track.stamp)
    vv = track.velocity_variance
    pp = track.position_variance + dt * (2.0 * track.covariance + dt * (vv + wander / 3.0))
    pv, vv = track.covariance + dt * (vv + wander / 2.0), vv + wander
    is_partial = blob.is_cut or (blob.is_leg and track.radius > _BODY)
    total = pp + (_CUT_NOISE if is_partial else _NOISE) ** 2
    x, y = track.x + track.vx * dt, track.y + track.vy * dt
    dx, dy = (blob.x - x) / total, (blob.y - y) / total
    track.x, track.y = x + pp * dx, y + pp * dy
    track.vx, track.vy = track.vx + pv * dx, track.vy + pv * dy
    track.position_variance, track.covariance = pp - pp * pp / total, pv - pp * pv / total
    track.velocity_variance = vv - pv * pv / total
    track.radius = max(blob.radius, _SHRINKING * track.radius)
    track.stamp, track.sightings = stamp, track.sightings + 1


@kernel
def _start(tracker: Struct, blob: Struct, stamp: float) -> None:
    track = tracker.tracks[tracker.track_count]
    tracker.track_count, tracker.next_id = tracker.track_count + 1, tracker.next_id + 1
    track.id, track.stamp, track.sightings, track.moved_at = tracker.next_id, stamp, 1, -math.inf
    track.x, track.y, track.vx, track.vy, track.radius = blob.x, blob.y, 0.0, 0.0, blob.radius
    track.position_variance = (_CUT_NOISE if blob.is_cut else _NOISE) ** 2
    track.covariance, track.velocity_variance = 0.0, _FIRST_SPEED**2
    track.first_x, track.first_y = blob.x, blob.y


@kernel
def _publish(tracker: Struct, slot: int, crowd: Struct, number: int) -> None:
    """Drops the tracks that were lost, and reports the movers in the motion estimator's frame."""
    sweep, odometry, kept = tracker.sweeps[slot], tracker.by_odometry[slot].start, 0
    for index in range(tracker.track_count):
        track = tracker.tracks[index]
        if sweep.stamp - track.stamp > (_MOVER_PATIENCE if _is_mover(track) else _PATIENCE):
            continue
        if _is_mover(track):
            x, y = into(sweep.start, track.x, track.y)
            x, y = out_of(odometry, x, y)
            x1, y1 = into(sweep.start, track.x + track.vx, track.y + track.vy)
            x1, y1 = out_of(odometry, x1, y1)
            radius = max(track.radius, _BODY)
            report(crowd, number, track.id, track.stamp, (x, y), (x1 - x, y1 - y), radius)
        if kept != index:
            tracker.tracks[kept] = tracker.tracks[index]
        kept += 1
    tracker.track_count = kept


@lean_kernel
def track_scan(
    states: Structs,
    trackers: Structs,
    sensors: Structs,
    beams: Floats,
    beam_at: Integers,
    past: Floats,
    stamp: float,
    start: Triple,
    end: Triple,
) -> int:
    """After `read_scan` has filled `beams`. Returns the number of new scores."""
    tracker, sensor, crowd = trackers[0], sensors[0], states[0].crowd
    slot, before = tracker.sweep_count % SWEEPS, (tracker.sweep_count - 1) % SWEEPS
    sweep, previous = tracker.sweeps[slot], tracker.sweeps[before]
    measured, origin = tracker.by_odometry[slot], tracker.by_odometry[before].start
    if tracker.sweep_count > 0 and stamp - previous.stamp < _LEAST_INTERVAL:
        return 0
    if tracker.sweep_count == 0 or stamp - previous.stamp > _LONGEST_INTERVAL:
        tracker.oldest, tracker.track_count = tracker.sweep_count, 0
        set_pose(previous.start, start[0], start[1], start[2])
        set_pose(origin, start[0], start[1], start[2])
    sweep.stamp = stamp
    sweep.is_skewed = measured.is_skewed = start != end
    set_pose(measured.start, start[0], start[1], start[2])
    set_pose(measured.end, end[0], end[1], end[2])
    _carry(sweep.start, previous.start, origin, measured.start)
    _carry(sweep.end, previous.start, origin, measured.end)
    count, ranges = past.shape[1], past[slot]
    for beam in range(count):
        ranges[beam] = beams[RANGE, beam]
    tracker.sweep_count += 1

    find_blobs(tracker, sensor, beams)
    can_align = tracker.sweep_count - tracker.oldest > 1 and tracker.blob_count > 0
    if not (can_align and align(tracker, sensor, beams, beam_at, past)):
        tracker.oldest = tracker.sweep_count - 1
    for blob in tracker.blobs[: tracker.blob_count]:
        blob.x, blob.y = placed(sweep, blob.first % count / count, blob.x, blob.y)
    _associate(tracker, stamp)
    for blob in tracker.blobs[: tracker.blob_count]:
        if blob.track >= 0:
            track = tracker.tracks[blob.track]
            _update(track, blob, stamp)
            if _may_have_moved(track, blob) and intrudes(
                tracker, sensor, beams, beam_at, past, blob
            ):
                track.moved_at = stamp
        elif not blob.is_faint and tracker.track_count < MAX_TRACKS:
            _start(tracker, blob, stamp)
    crowd.score_count = 0
    _publish(tracker, slot, crowd, sensor.number)
    return close_report(crowd, sensor.number)
