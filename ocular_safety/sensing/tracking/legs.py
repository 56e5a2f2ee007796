"""Joins two legs into one blob."""

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.shape import norm
from ocular_safety.sensing.tracking.kalman import expected

_STRIDE = 0.9  # m between two legs, at most
_STANCE = 0.3  # m; the legs of a chair are farther apart
_REACH = 0.55  # m from a leg to where its owner is expected
_NEIGHBOURS = 5  # blobs along the scan


@kernel
def _owner(tracker: Struct, leg: Struct, stamp: float) -> int:
    owner, least = -1, _REACH**2
    for index in range(tracker.track_count):
        if tracker.tracks[index].is_mover:
            x, y = expected(tracker.tracks[index], stamp)
            squared = (leg.x - x) ** 2 + (leg.y - y) ** 2
            if squared < least:
                owner, least = index, squared
    return owner


@kernel
def _pair(tracker: Struct, index: int, needs_owner: bool) -> None:
    """With the nearest leg that follows, which is left without hits."""
    leg, nearest, least = tracker.blobs[index], -1, _STRIDE
    for number in range(index + 1, min(index + 1 + _NEIGHBOURS, tracker.blob_count)):
        other = tracker.blobs[number]
        if other.is_leg and (other.track == leg.track or not needs_owner):
            apart = norm(other.x - leg.x, other.y - leg.y)
            if apart < least:
                nearest, least = number, apart
    if nearest >= 0:
        other = tracker.blobs[nearest]
        leg.x, leg.y = (leg.x + other.x) / 2.0, (leg.y + other.y) / 2.0
        leg.radius = least / 2.0 + max(leg.radius, other.radius)
        leg.is_leg = leg.is_cut = other.is_leg = False
        leg.is_stance = least < _STANCE and not (leg.is_faint or other.is_faint)
        leg.is_faint &= other.is_faint
        if other.hits > leg.hits:
            leg.first, leg.last, leg.hits = other.first, other.last, other.hits
        other.hits = 0


@kernel
def pair_legs(tracker: Struct, stamp: float) -> None:
    """Those of one mover go first, since in a crowd the nearest leg is often someone else's."""
    blobs, kept = tracker.blobs, 0
    for blob in blobs[: tracker.blob_count]:
        blob.track = _owner(tracker, blob, stamp) if blob.is_leg else -1
    for needs_owner in (True, False):
        for index in range(tracker.blob_count):
            if blobs[index].is_leg:
                _pair(tracker, index, needs_owner)
    for index in range(tracker.blob_count):
        if blobs[index].hits > 0:
            blobs[kept] = blobs[index]
            kept += 1
    tracker.blob_count = kept
