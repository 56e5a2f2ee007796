"""Follows blobs from scan to scan, and reports those that move or are people."""

import math

from ocular_safety.arrays import Floats, Integers
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.records.tracks import MAX_TRACKS
from ocular_safety.robots.planar.shape import into, out_of
from ocular_safety.sensing.tracking.alignment import ODOMETRY, align_posts, align_walls
from ocular_safety.sensing.tracking.blobs import find_blobs
from ocular_safety.sensing.tracking.evidence import is_among_walkers, is_suspect, judge, may_flicker
from ocular_safety.sensing.tracking.intrusion import intrudes
from ocular_safety.sensing.tracking.kalman import BODY, begin, expected, spread, update
from ocular_safety.sensing.tracking.layout import SWEEPS
from ocular_safety.sensing.tracking.legs import pair_legs
from ocular_safety.sensing.tracking.movers import close_report, report
from ocular_safety.sensing.tracking.sweeps import placed, remember

_GATE, _WIDEST_GATE = 0.3, 0.8  # m
_PATIENCE, _MOVER_PATIENCE = 0.25, 0.65  # s out of sight
_STANDING_SPREAD = 0.35  # leaves someone who stands room to shuffle, or to set off


@kernel
def _associate(tracker: Struct, stamp: float) -> None:
    """Each track chooses its nearest blob, and each blob the nearest of those that chose it."""
    for blob in tracker.blobs[: tracker.blob_count]:
        blob.track = -1
    for index in range(tracker.track_count):
        track = tracker.tracks[index]
        (x, y), dt = expected(track, stamp), stamp - track.stamp
        nearest = -1
        least = min(_GATE + 1.5 * dt * math.sqrt(track.velocity_variance), _WIDEST_GATE) ** 2
        for number in range(tracker.blob_count):
            blob = tracker.blobs[number]
            squared = (blob.x - x) ** 2 + (blob.y - y) ** 2
            if squared < least and (track.is_mover or not blob.is_faint):
                nearest, least = number, squared
        if nearest >= 0:
            blob = tracker.blobs[nearest]
            if blob.track < 0 or least < blob.misfit:
                blob.track, blob.misfit = index, least


@kernel
def _start(tracker: Struct, blob: Struct, stamp: float) -> None:
    blob.track, track = tracker.track_count, tracker.tracks[tracker.track_count]
    tracker.track_count, tracker.next_id = tracker.track_count + 1, tracker.next_id + 1
    track.id, track.moved_at = tracker.next_id, -math.inf
    track.is_mover = track.is_person = False
    track.first_x, track.first_y = blob.x, blob.y
    begin(track, blob, stamp)


@kernel
def _publish(tracker: Struct, slot: int, crowd: Struct, number: int) -> None:
    """Drops the tracks that were lost, and reports the movers in the motion estimator's frame."""
    sweep, odometry, kept = tracker.sweeps[slot], tracker.by_odometry[slot].start, 0
    for index in range(tracker.track_count):
        track = tracker.tracks[index]
        if sweep.stamp - track.stamp > (_MOVER_PATIENCE if track.is_mover else _PATIENCE):
            continue
        if track.is_mover or (track.is_person and is_among_walkers(tracker, sweep.stamp)):
            x, y = into(sweep.start, track.x, track.y)
            x, y = out_of(odometry, x, y)
            x1, y1 = into(sweep.start, track.x + track.vx, track.y + track.vy)
            x1, y1 = out_of(odometry, x1, y1)
            radius = max(track.radius, BODY)
            factor = spread(track) if track.is_mover else _STANDING_SPREAD
            report(crowd, number, track.id, track.stamp, (x, y), (x1 - x, y1 - y), radius, factor)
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
    if not remember(tracker, beams, past, stamp, start, end):
        return 0
    slot, count = (tracker.sweep_count - 1) % SWEEPS, past.shape[1]
    find_blobs(tracker, sensor, beams)
    walls, is_aligned = ODOMETRY, False
    if tracker.sweep_count - tracker.oldest > 1 and tracker.blob_count > 0:
        walls, is_aligned = align_walls(tracker, sensor, beams, beam_at, past)
    if not is_aligned:
        tracker.oldest = tracker.sweep_count - 1
    for blob in tracker.blobs[: tracker.blob_count]:
        blob.x, blob.y = placed(tracker.sweeps[slot], blob.first % count / count, blob.x, blob.y)
    pair_legs(tracker, stamp)
    _associate(tracker, stamp)
    align_posts(tracker, walls)
    among_walkers = is_among_walkers(tracker, stamp)
    for blob in tracker.blobs[: tracker.blob_count]:
        if blob.track >= 0:
            update(tracker.tracks[blob.track], blob, stamp)
        elif not blob.is_faint and tracker.track_count < MAX_TRACKS:
            _start(tracker, blob, stamp)
        else:
            continue
        track = tracker.tracks[blob.track]
        has_intruded = is_suspect(track, blob, among_walkers) and intrudes(
            tracker, sensor, beams, beam_at, past, blob, may_flicker(track, among_walkers)
        )
        judge(tracker, blob, has_intruded, among_walkers)
    crowd.score_count = 0
    _publish(tracker, slot, crowd, sensor.number)
    return close_report(crowd, sensor.number)
