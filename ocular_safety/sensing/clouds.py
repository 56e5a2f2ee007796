"""Reads a cloud, or what another process has left of it."""

import functools
import math
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Cloud, ReducedCloud, Triple
from ocular_safety.robots.planar.layout import BEARINGS
from ocular_safety.robots.planar.shape import out_of
from ocular_safety.sensing.beams import AHEAD, LEFT, LOWEST, RANGE, REACH, TOP, aimed_beams
from ocular_safety.sensing.cloud_grid import RING, RINGS
from ocular_safety.sensing.cloud_reducer import SAMPLE, CloudReducer
from ocular_safety.sensing.obstacles import open_view, store_beams
from ocular_safety.sensing.readers import SourceReader
from ocular_safety.sensing.speckles import sightings

_INCREMENT = math.tau / BEARINGS
_AT_REST = 0.03  # m/s or rad/s
_NOISY_CLOUDS = 5
_SIGHTINGS = 3


@kernel
def _is_obstacle(source: Struct, ahead: float, left: float, distance: float, least: int) -> bool:
    """And not a snowflake. Until there are clouds to compare with, every return counts."""
    x, y = out_of(source.views[0].pose, distance * ahead, distance * left)
    tolerance, window = 0.02 + 0.015 * distance, 1.5 * source.interval
    seen = sightings(source, x, y, tolerance, window, _SIGHTINGS, least)
    return bool(seen >= min(_SIGHTINGS, source.messages))


@kernel
def _store(
    states: Structs,
    sources: Structs,
    sensors: Structs,
    returns: Floats,
    beams: Floats,
    beam_at_bearing: Integers,
    stamp: float,
    pose: Triple,
) -> None:
    sensor = sensors[0]
    source = sources[sensor.number]
    open_view(source, sensor, stamp, pose)
    source.messages = source.messages + 1 if source.interval < math.inf else 1
    for beam in range(BEARINGS):
        beams[RANGE, beam] = math.inf if beams[REACH, beam] > 0.0 else math.nan
    for bearing, distance, top, is_solid in returns:
        if 0.0 <= bearing < BEARINGS and 0.0 <= distance < RINGS * RING:
            beam, least = int(bearing), _SIGHTINGS if is_solid else 1
            if not beams[RANGE, beam] < math.inf and _is_obstacle(
                source, beams[AHEAD, beam], beams[LEFT, beam], distance, least
            ):
                beams[RANGE, beam], beams[TOP, beam] = distance, top
    store_beams(states[0].shape, source, sensor, beams, beam_at_bearing, pose, pose)


class CloudReader(SourceReader):
    _sums: frozenset[float] = frozenset()
    _noisy_in_a_row, _is_noisy = 0, False

    @functools.cached_property
    def _reducer(self) -> CloudReducer:
        return CloudReducer(self.health.name, self._frames)

    @functools.cached_property
    def _beams(self) -> Floats:
        angles = np.arange(BEARINGS) * _INCREMENT
        return aimed_beams(np.array([np.cos(angles), np.sin(angles)]), RINGS * RING)

    def configure(self, parameters: Parameters) -> None:
        super().configure(parameters)
        self._parameters = parameters

    def receive(self, now: float, message: Any) -> None:
        if isinstance(message, Cloud):
            self._reducer.configure(self._parameters, self._robot.footprint)
            message = self._reducer.reduce(message)
        super().receive(now, message)

    def read(self, now: float, message: Any, mount: Floats) -> bool:
        cloud: ReducedCloud = message
        if cloud.problem:
            raise InputError(cloud.problem)
        if (len(cloud.sensor), len(cloud.reach), len(cloud.lowest)) != (2, BEARINGS, BEARINGS):
            raise InputError("the reduced cloud's arrays do not fit its bearings")
        if self._is_frozen(now, cloud.sample):
            return False
        sensor, robot, beams = self._sensors[0], self._robot, self._beams
        sensor["x"], sensor["y"] = cloud.sensor
        sensor["increment"], sensor["is_cloud"] = _INCREMENT, True
        beams[REACH, :BEARINGS], beams[LOWEST, :BEARINGS] = cloud.reach, cloud.lowest
        _store(
            robot.states,
            robot.sources,
            self._sensors,
            cloud.returns,
            beams,
            np.arange(BEARINGS),
            float(cloud.stamp),
            self._motion.position_at(cloud.stamp),
        )
        return True

    def _is_frozen(self, now: float, sample: Floats) -> bool:
        """Only a sensor that is noisy at rest is sure never to repeat itself."""
        sums = sample.sum(axis=1).tolist()
        previous, self._sums = self._sums, frozenset(sums)
        if math.hypot(*self._motion.latest.velocity) < _AT_REST and len(sums) >= SAMPLE // 4:
            is_new = 2 * sum(each in previous for each in sums) < len(sums)
            self._noisy_in_a_row = self._noisy_in_a_row + 1 if is_new else 0
            self._is_noisy |= self._noisy_in_a_row >= _NOISY_CLOUDS
        return self.health.is_frozen(now, sample.tobytes(), self._is_noisy and len(sums) > 0)

    def example(self) -> Any:
        return Cloud(0.0, self._frames.base, np.ones((1, 3)))
