"""Where the robot is in the area, however its wheels skid.

A fix comes from the reference odometry, or else from matching a scan with an earlier one. Between
fixes the motion estimate carries the pose on, and `doubt` bounds what that may have got wrong.
"""

import functools
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Odometry, Scan, Triple
from ocular_safety.robots.planar.poses import compose, invert, place
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.sensing.reference import base_pose
from ocular_safety.sensing.scan_matching import Surfaces, match, scan_points, surfaces_of
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.motion_inputs import motion_inputs
from ocular_safety.stack.ports import Ports

_ORIGIN = 0.0, 0.0, 0.0
_FRESH = 0.5  # s for which a fix counts
_VIEW_SPACING = 1.0  # m, or rad of heading
_MOST_VIEWS = 2000
_RESTING, _AT_REST = 0.35, np.array([0.03, 0.03, 0.06])  # s; m/s and rad/s
# Without a fix: the error for each metre driven, for each metre of skid with and without an IMU,
# for each second of a gyro's bias (rad), and for each radian that the wheels turn.
_DRIVEN, _SKID_FELT, _SKID_GUESSED, _GYRO_BIAS, _TURNED = 0.02, 0.2, 1.0, 0.004, 0.5


class _View(NamedTuple):
    pose: Triple
    surfaces: Surfaces
    doubt: float
    heading_doubt: float


class Localiser:
    def __init__(self, parameters: Parameters) -> None:
        ports = Ports(parameters)
        self.doubt = self._heading_doubt = 0.0  # m, rad
        self.fixes: deque[tuple[float, float, float, float]] = deque(maxlen=2048)  # time and pose
        self._frames = Frames(parameters.base_frame_id)
        self._motion = MotionEstimator(parameters, self._frames)
        self._timeout, self._has_reference = parameters.longest_timeout, bool(ports.reference.topic)
        self._estimate_frame: Triple = _ORIGIN  # where the estimate's own frame lies in the area
        self._reference_frame: Triple | None = None
        self._views: list[_View] = []
        self._scans: dict[str, tuple[Scan, Floats]] = {}
        self._felt_at = self._moved_at = -math.inf
        scans = [name for name, source in parameters.sources.items() if source.type == "scan"]
        self._matched = "" if self._has_reference else next(iter(scans), "")
        self.inputs: list[tuple[Port, Handler]] = [
            *motion_inputs(ports, self._frames, self._motion),
            (ports.odometry, self._on_wheels),
            (ports.imu, lambda now, imu: setattr(self, "_felt_at", imu.stamp)),
            (ports.reference, self._on_reference),
            *((ports.sources[name], functools.partial(self._on_scan, name)) for name in scans),
        ]

    @property
    def velocity(self) -> Floats:
        return np.array(self._motion.latest.velocity)

    @property
    def is_at_rest(self) -> bool:
        now = self._motion.latest.stamp
        if now - self._moved_at < _RESTING:
            return False
        # On a floor worse than `robot.braking`, the estimate comes to rest before the robot does.
        if not self.fixes or now - self.fixes[-1][0] > _FRESH:
            return True
        stamp, *pose = self.fixes[-1]
        earlier = next((fix for fix in reversed(self.fixes) if stamp - fix[0] >= _RESTING), None)
        if earlier is None:
            return False
        moved = np.subtract(pose, earlier[1:])
        moved[2] = math.remainder(moved[2], math.tau)
        return bool((np.abs(moved) <= _AT_REST * (stamp - earlier[0])).all())

    def problem(self, now: float) -> str:
        is_heard = abs(now - self._motion.latest.stamp) <= self._timeout
        return "" if is_heard else "no odometry arrives"

    def pose_at(self, time: float) -> Triple:
        return compose(self._estimate_frame, self._motion.position_at(time))

    def obstacles(self) -> Floats:
        """What the latest scans show, in the area's frame."""
        seen = [
            place(self.pose_at(scan.stamp), scan_points(scan, mount, _ORIGIN))
            for scan, mount in self._scans.values()
        ]
        return np.vstack([np.zeros((0, 2)), *seen])

    def _on_wheels(self, now: float, odometry: Odometry) -> None:
        if not (
            math.isfinite(sum(odometry.velocity)) and abs(now - odometry.stamp) <= self._timeout
        ):
            return
        elapsed = min(max(odometry.stamp - self._motion.latest.stamp, 0.0), self._timeout)
        self._motion.on_wheels(odometry)
        vx, vy, turn = self._motion.latest.velocity
        if (np.abs((vx, vy, turn)) > 1.5 * _AT_REST).any():
            self._moved_at = odometry.stamp
        is_felt = odometry.stamp - self._felt_at <= _FRESH
        skid = math.dist((vx, vy), odometry.velocity[:2]) * (
            _SKID_FELT if is_felt else _SKID_GUESSED
        )
        self._heading_doubt += elapsed * (_GYRO_BIAS if is_felt else _TURNED * abs(turn))
        self.doubt += elapsed * (math.hypot(vx, vy) * (_DRIVEN + self._heading_doubt) + skid)

    def _on_reference(self, now: float, odometry: Odometry) -> None:
        base = base_pose(odometry, self._frames)
        if base is None or not (self._is_placed(odometry.stamp) and np.isfinite(base).all()):
            return
        frame, expected = self._reference_frame, self.pose_at(odometry.stamp)
        # The area must not move when the reference starts again from zero, or closes a loop.
        if frame is None or math.dist(compose(frame, base)[:2], expected[:2]) > self.doubt + 0.5:
            frame = self._reference_frame = compose(expected, invert(base))
        self._fix(odometry.stamp, compose(frame, base), 0.0, 0.0)

    def _on_scan(self, name: str, now: float, scan: Scan) -> None:
        mount = self._frames.mount(scan.frame or self._frames.base)
        if mount is None or not self._is_placed(scan.stamp):
            return
        self._scans[name] = scan, mount
        if name != self._matched:
            return
        points, pose = (
            scan_points(scan, mount, self._motion.latest.velocity),
            self.pose_at(scan.stamp),
        )

        def distance(view: _View) -> float:
            turned = abs(math.remainder(view.pose[2] - pose[2], math.tau))
            return max(math.dist(view.pose[:2], pose[:2]), turned) + view.doubt

        view = min(self._views, key=distance, default=None)
        found = view and match(view.surfaces, points, compose(invert(view.pose), pose))
        if view and found:
            pose = compose(view.pose, found)
            self._fix(scan.stamp, pose, view.doubt, view.heading_doubt)
        is_new = view is None or distance(view) - view.doubt > _VIEW_SPACING
        if is_new and len(self._views) < _MOST_VIEWS:
            self._views.append(_View(pose, surfaces_of(points), self.doubt, self._heading_doubt))

    def _is_placed(self, stamp: float) -> bool:
        return abs(stamp - self._motion.latest.stamp) <= self._timeout

    def _fix(self, stamp: float, pose: Triple, doubt: float, heading_doubt: float) -> None:
        self._estimate_frame = compose(pose, invert(self._motion.position_at(stamp)))
        self.doubt, self._heading_doubt = doubt, heading_doubt
        self.fixes.append((stamp, *pose))
