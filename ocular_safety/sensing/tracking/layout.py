"""The memory of one scanner's tracker.

Positions are in the tracker's own frame, in which the walls stand still even when odometry errs.
"""

from ocular_safety.jit import struct
from ocular_safety.records.tracks import MAX_TRACKS
from ocular_safety.robots.planar.layout import POSE

SWEEPS = 8  # that are remembered
ANCHORS = 48  # beams around the scan that may tie it to the one before

SWEEP = struct(stamp="f8", start=POSE, end=POSE, is_skewed="?")  # the base at either end

# One thing of a person's size in one scan, in the base frame until the scan is aligned.
BLOB = struct(
    x="f8",
    y="f8",
    radius="f8",
    distance="f8",  # from the scanner
    is_leg="?",
    is_stance="?",  # two legs, as close together as when someone stands
    is_cut="?",  # something nearer hides a part
    is_faint="?",  # it could be snow
    first="i8",  # the beams of its widest part
    last="i8",
    hits="i8",
    track="i8",
    misfit="f8",  # the squared distance from where that track was expected
)

TRACK = struct(
    id="i8",
    stamp="f8",  # when it was last seen
    x="f8",
    y="f8",
    vx="f8",
    vy="f8",
    radius="f8",
    # The Kalman filter's covariance, which both axes share.
    position_variance="f8",
    covariance="f8",
    velocity_variance="f8",
    sightings="i8",
    first_x="f8",
    first_y="f8",
    moved_at="f8",
    is_mover="?",
    is_person="?",  # it has walked, or stood on two legs among walkers
)

TRACKER = struct(
    sweep_count="i8",  # of all time
    oldest="i8",  # the first sweep that can be compared with the newest
    sweeps=(SWEEP, (SWEEPS,)),  # a ring
    by_odometry=(SWEEP, (SWEEPS,)),  # the same, in the motion estimator's frame
    flakes="i8",  # lone returns in the last scan, too thin for a leg
    holes="i8",  # runs of beams without a return, within the surface that is being followed
    distrust="i8",  # scans to go until a beam without a return counts as free again
    anchor_count="i8",
    anchors=("i8", (2 * ANCHORS,)),
    blob_count="i8",
    blobs=(BLOB, (MAX_TRACKS,)),
    walker_at="f8",  # when a mover last walked
    next_id="i8",
    track_count="i8",
    tracks=(TRACK, (MAX_TRACKS,)),
)
