"""The stops in a ground robot's log, each by the best sensor that could measure it."""

import bisect
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.calibration.recorder import LEAST_SPEED, StopTrack, abrupt_zeros
from ocular_safety.errors import InputError
from ocular_safety.logs import true_motion
from ocular_safety.logs.log import Log
from ocular_safety.logs.true_motion import SLIPPED, Measurement, UnmeasuredError
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.progress import Progress
from ocular_safety.records.knowledge import UNSEEN

_LONGEST_STOP = 20.0  # s
_OVERSPEED = 0.15  # m/s, and as much again for each m/s commanded
_NEARLY_ALL = 0.95  # of the cells that show a floor
_FOOLED = 0.7  # a reference that gives less than this share of the IMU's length, less:
_FOOLED_SLACK = 0.05  # m


@dataclass(frozen=True)
class MeasuredStop:
    log: Log
    began: float  # when driving resumed after the stop before
    time: float  # of the zero
    velocity: Floats  # at that time
    path: Floats  # [sample][axis], from the position at that time until rest
    track: Floats  # rows of time and position, from shortly before the zero
    source: str
    error: float = 0.0  # by which the source may have fallen short
    label: int | None = None  # of its floor, if a camera saw it
    footprint: Floats | None = None


def measure_stops(
    log: Log, robot: RobotParameters, skipped: Counter[str], progress: Progress
) -> Iterator[MeasuredStop]:
    """`skipped` counts the others, by cause."""
    zeros, resumed = abrupt_zeros(log.commands), -math.inf
    for row, until in progress(zeros, f"Measuring the stops of {log.name}", len(zeros)):
        began, resumed = resumed, until
        zero_at, commanded = float(log.commands[row, 0]), math.hypot(*log.commands[row - 1, 1:3])
        if commanded < LEAST_SPEED:  # a turn on the spot
            resumed = began
            continue
        try:
            source, found = _measure(log, robot, zero_at, min(resumed, zero_at + _LONGEST_STOP))
            track = found.track
            speed = math.hypot(*track.velocity[:2])
            if not LEAST_SPEED <= speed <= commanded + _OVERSPEED * (1.0 + commanded):
                raise UnmeasuredError("the robot was not at the commanded speed")
            ground = _ground(log, track) if log.labels else (None, None)
        except UnmeasuredError as error:
            skipped[str(error)] += 1
        else:
            yield MeasuredStop(
                log,
                began,
                zero_at,
                track.velocity,
                track.path,
                track.rows,
                source,
                found.error,
                *ground,
            )


def _measure(
    log: Log, robot: RobotParameters, zero_at: float, until: float
) -> tuple[str, Measurement]:
    sources: dict[str, Callable[[Log, float, float], Measurement]] = {}
    if len(log.reference):
        sources["reference"] = _by_checked_reference
    if log.scans:
        sources["scans"] = true_motion.by_scans
    if len(log.imu):
        sources["imu"] = true_motion.by_imu
    causes = []
    wheels = {"wheels": partial(true_motion.by_wheels, braking=robot.braking[0])}
    for name, measure in (sources or wheels).items():
        try:
            return name, measure(log, zero_at, until)
        except UnmeasuredError as error:
            causes.append(str(error))
    # To drop only the stops that slipped would keep the short ones.
    if not sources and causes == [SLIPPED]:
        raise InputError(
            f"{log.name}: its only speed comes from wheels that may have slipped, as they stop "
            f"faster than robot.braking at {zero_at - log.commands[0, 0]:.1f} s; "
            + "; ".join([*log.notes, "record a reference odometry, a scan or an IMU too"])
        )
    raise UnmeasuredError(causes[0])


def _by_checked_reference(log: Log, zero_at: float, until: float) -> Measurement:
    """An EKF that the wheels feed reads zero in a skid too."""
    found = true_motion.by_reference(log, zero_at, until)
    try:
        felt = true_motion.by_imu(log, zero_at, until)
    except UnmeasuredError:
        return found
    seen, least = (math.hypot(*each.track.path[-1, :2]) for each in (found, felt))
    if seen < _FOOLED * (least - felt.error) - _FOOLED_SLACK:
        raise UnmeasuredError("the reference odometry missed a skid")
    return found


def _ground(log: Log, track: StopTrack) -> tuple[int, Floats]:
    last = bisect.bisect(log.sights, track.zero_at, key=lambda sight: sight.stamp) - 1
    stretch = track.stretch(log.sights[last]) if last >= 0 else None
    # A stop in reverse crosses unseen ground. In a log of one named floor, the view ahead will do.
    if stretch is None and last >= 0 and len(log.floors) == 1:
        sight = log.sights[last]
        floors = sight.cells[(sight.cells != UNSEEN) & (sight.cells > 0)]
        seen, counts = np.unique(floors, return_counts=True)
        if counts.size and counts.max() >= _NEARLY_ALL * counts.sum():
            stretch = int(seen[counts.argmax()])
    if not stretch:
        raise UnmeasuredError("the camera did not show one floor under all of it")
    return log.labels[stretch - 1], np.asarray(log.sights[last].encodings[stretch])
