"""The movers that the envelope clears, and how far they may stray from their forecasts."""

import math
from collections.abc import Callable

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.conformal.online import OnlineScale
from ocular_safety.errors import InputError
from ocular_safety.jit import Structs, bind
from ocular_safety.parameters.people import MAX_DEVIATION
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Triple
from ocular_safety.records.tracks import FUTURE_STEPS, MAX_TRACKS, Tracks
from ocular_safety.robots.planar.poses import place
from ocular_safety.sensing.frames import Frames, check_upright
from ocular_safety.sensing.health import Health
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.sensing.tracking.layout import SWEEPS, TRACKER
from ocular_safety.sensing.tracking.movers import USER, report_all, set_paths
from ocular_safety.sensing.tracking.tracks import track_scan

OWN_FRAME = "safety_filter/odom"  # the motion estimator's, which TF does not know
_RATE = 0.1  # a miss widens every region by about this share


class People:
    def __init__(
        self, parameters: Parameters, states: Structs, frames: Frames, motion: MotionEstimator
    ) -> None:
        self.health = Health("people.topic")
        self._states, self._crowd = states, states[0]["crowd"]
        self._frames, self._motion = frames, motion
        self._scanners: dict[int, tuple[Structs, Floats]] = {}
        self._track_scan: Callable[..., int] | None = None
        self._has_topic, self._scale = bool(parameters.people.topic), OnlineScale(0.5)
        self.configure(parameters)
        self.forget()

    @property
    def deviation(self) -> float:
        """How fast the regions grow now, m/s."""
        return self._least_deviation * self._scale.scale

    def configure(self, parameters: Parameters) -> None:
        own = parameters.people
        self.health.set_timeout(parameters.source_timeout, parameters.max_source_timeout)
        self._from_scans, self._least_deviation = own.from_scans, own.deviation
        most, scale = MAX_DEVIATION / own.deviation, self._scale.scale
        self._scale = OnlineScale(parameters.risk * own.risk_share, _RATE, most=most, scale=scale)
        self._learn(0)
        if not own.from_scans:
            self.forget_scans()

    def forget(self) -> None:
        self.forget_scans()
        self.health.forget()
        self.scored = self.missed = self._crowd["count"] = 0
        self._scale.scale, self._has_news = 1.0, False
        self._learn(0)

    def forget_scans(self) -> None:
        while self._scanners:
            none = np.zeros((0, 2))
            report_all(
                self._states,
                self._scanners.popitem()[0],
                0.0,
                np.arange(0),
                none,
                none,
                np.zeros(0),
            )

    def on_beams(
        self,
        number: int,
        sensors: Structs,
        beams: Floats,
        beam_at: Integers,
        stamp: float,
        start: Triple,
        end: Triple,
    ) -> None:
        """A scan that source `number` has read."""
        if not self._from_scans:
            return
        scanner = self._scanners.get(number)
        if scanner is None or scanner[1].shape[1] != beams.shape[1] - 1:
            scanner = np.zeros(1, TRACKER), np.zeros((SWEEPS, beams.shape[1] - 1))
            self._scanners[number] = scanner
        given = scanner[0], sensors, beams, beam_at, scanner[1], stamp, start, end
        if self._track_scan is None:
            self._track_scan = bind(track_scan, self._states, like=given)
        self._has_news = True
        if scores := self._track_scan(*given):
            self._learn(scores)

    def on_tracks(self, now: float, tracks: Tracks) -> None:
        """From the user's tracker. They replace all that it reported before."""
        if not self._has_topic:
            raise InputError("tracks need people.topic, so that the filter stops when they fail")
        if self.health.is_current(now, tracks.stamp):
            try:
                self._report(tracks.checked())
            except InputError as error:
                self.health.problem = str(error)
            else:
                self.health.accept(now, tracks.stamp)

    def on_forecasts(self, now: float, forecasts: Tracks) -> None:
        """A model's paths for what `news` gave. Without them the velocity stays constant."""
        forecasts = forecasts.checked()
        if forecasts.paths is not None:
            offsets = forecasts.paths - forecasts.positions[:, None]
            self._follow(self._movers["serial"], forecasts, offsets)

    def tracks(self) -> Tracks:
        """The movers at the time of the newest sighting, in `OWN_FRAME`."""
        movers = self._movers[:MAX_TRACKS]
        newest = movers["forecasts"][:, 0]
        stamp = float(newest["stamp"].max(initial=-math.inf))
        velocities = np.column_stack([newest["vx"], newest["vy"]])
        positions = np.column_stack([newest["x"], newest["y"]])
        positions += velocities * (stamp - newest["stamp"])[:, None]
        ids, radii = movers["serial"].copy(), movers["radius"].copy()
        return Tracks(stamp, OWN_FRAME, ids, positions, velocities, radii)

    def news(self) -> Tracks | None:
        """The movers, if there are any and a tracker has reported since the last call."""
        has_news, self._has_news = self._has_news, False
        return self.tracks() if has_news and self._crowd["count"] else None

    def compile_kernels(self) -> None:
        one = np.zeros((1, 2))
        paths = np.zeros((1, FUTURE_STEPS, 2))
        self._report(Tracks(0.0, "", np.arange(1), one, one, np.zeros(1), paths))

    @property
    def _movers(self) -> Structs:
        movers: Structs = self._crowd["movers"][: self._crowd["count"]]
        return movers

    def _report(self, tracks: Tracks) -> None:
        frame, base = tracks.frame or self._frames.base, self._frames.base
        mount = self._frames.mount(frame, tracks.stamp)
        if mount is None:
            raise InputError(f"TF does not connect frame '{frame}' to '{base}'")
        check_upright(frame, mount)
        stamp, pose = float(tracks.stamp), self._motion.position_at(tracks.stamp)
        turn = place((0.0, 0.0, pose[2]), mount[:2, :2].T)
        positions = tracks.positions @ turn + place(pose, mount[None, :2, 3])
        velocities, self._has_news = tracks.velocities @ turn, True
        self._learn(
            report_all(self._states, USER, stamp, tracks.ids, positions, velocities, tracks.radii)
        )
        if tracks.paths is not None:
            movers, offsets = self._movers, (tracks.paths - tracks.positions[:, None]) @ turn
            self._follow(np.where(movers["tracker"] == USER, movers["id"], -1), tracks, offsets)

    def _follow(self, known_ids: Integers, tracks: Tracks, offsets: Floats) -> None:
        rows, slots = np.nonzero(tracks.ids[:, None] == known_ids)
        set_paths(self._states, slots.copy(), float(tracks.stamp), offsets[rows])

    def _learn(self, count: int) -> None:
        for score in self._crowd["scores"][:count].tolist():
            self.missed += self._scale.update(score / self._least_deviation)
            self.scored += 1
        self._crowd["deviation"] = self.deviation
