"""Decides which tracks are movers: those that have speed and have entered free space.

Among walkers less is asked. There legs change owners and people step out from behind one another,
so a track may never grow old, and whatever enters free space is hardly a wall.
"""

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.crowd import STANDING

_SIGHTINGS, _THIN_SIGHTINGS = 3, 5
_THIN = 2  # beams; a pole that earlier beams missed would pass for an intruder
_TRAVEL = 0.6  # m, which no change in the outline of a standing thing explains
_WALKING = 0.5  # m/s
_WALK, _COMPANY = 1.5, 5.0  # m that someone must have walked, and s for which that counts
_NEAR = 4.0  # m; farther away there is time to wait
_RENEWAL = 0.25  # s after which a mover's evidence is sought anew
# Without it, a track stays a mover for this long, or less if it never travelled.
_SETTLED, _DOUBTED = 3.0, 0.55  # s


@kernel
def _is_faster(track: Struct, speed: float) -> bool:
    return bool(track.vx**2 + track.vy**2 > speed**2)


@kernel
def _has_travelled(track: Struct, distance: float) -> bool:
    return bool((track.x - track.first_x) ** 2 + (track.y - track.first_y) ** 2 > distance**2)


@kernel
def _walks(track: Struct) -> bool:
    """This needs no more evidence: who walks away from the scanner enters only their own shadow."""
    return track.is_mover and _has_travelled(track, _TRAVEL) and _is_faster(track, _WALKING)


@kernel
def is_among_walkers(tracker: Struct, stamp: float) -> bool:
    return bool(stamp - tracker.walker_at < _COMPANY)


@kernel
def is_suspect(track: Struct, blob: Struct, among_walkers: bool) -> bool:
    """Whether the track is a mover if its blob stands in space that was free."""
    if track.stamp - track.moved_at < _RENEWAL or _walks(track):
        return False
    if among_walkers and blob.distance < _NEAR and blob.hits > 1 and not blob.is_faint:
        return track.sightings < _SIGHTINGS or _is_faster(track, STANDING)
    is_old = track.sightings >= (_THIN_SIGHTINGS if blob.hits <= _THIN else _SIGHTINGS)
    return (
        is_old
        and _is_faster(track, STANDING)
        and (blob.hits > _THIN or _has_travelled(track, _TRAVEL))
    )


@kernel
def may_flicker(track: Struct, among_walkers: bool) -> bool:
    """Whether it could be a standing thing that the scanner often misses."""
    return not (among_walkers or _has_travelled(track, _TRAVEL))


@kernel
def judge(tracker: Struct, blob: Struct, has_intruded: bool, among_walkers: bool) -> None:
    track = tracker.tracks[blob.track]
    track.is_person |= among_walkers and (blob.is_stance or track.is_mover)
    if _walks(track):
        track.moved_at = track.stamp
        if _has_travelled(track, _WALK):
            tracker.walker_at = track.stamp
    elif has_intruded:
        track.moved_at = track.stamp
    lasts = _SETTLED if _has_travelled(track, _TRAVEL) else _DOUBTED
    track.is_mover = track.stamp - track.moved_at < lasts
