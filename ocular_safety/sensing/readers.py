"""One reader for each kind of source. Each turns a message into beams for its source."""

import math
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.robots.planar.robot import PlanarRobot
from ocular_safety.sensing.beams import SENSOR
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.health import Health
from ocular_safety.sensing.motion import MotionEstimator
from ocular_safety.sensing.tracking.people import People


class SourceReader:
    def __init__(
        self,
        name: str,
        number: int,
        robot: PlanarRobot,
        frames: Frames,
        motion: MotionEstimator,
        people: People,
    ) -> None:
        self.health = Health(name)
        self._robot, self._frames, self._motion = robot, frames, motion
        self._number, self._people = number, people
        self._sensors = np.zeros(1, SENSOR)
        self._sensors["number"] = number

    def configure(self, parameters: Parameters) -> None:
        own, sensor = parameters.sources[self.health.name], self._sensors[0]
        fixed = own.source_timeout or parameters.source_timeout
        self.health.set_timeout(fixed, parameters.max_source_timeout)
        sensor["drop_within"], sensor["max_grade"] = (
            own.min_range,
            math.tan(parameters.robot.max_slope),
        )
        for name in ("invalid_is_free", "sees_body", "min_height", "max_height"):
            sensor[name] = getattr(own, name)

    def receive(self, now: float, message: Any) -> None:
        if not self.health.is_current(now, message.stamp):
            return
        try:
            mount = self._frames.mount(message.frame, message.stamp)
            if mount is None:
                raise InputError(
                    f"TF does not connect frame '{message.frame}' to '{self._frames.base}'"
                )
            if self.read(now, message, mount):
                self.health.accept(now, message.stamp)
        except InputError as error:
            self.health.problem = str(error)

    def read(self, now: float, message: Any, mount: Floats) -> bool:
        """False if the message holds nothing new. Raises InputError if it is unusable."""
        raise NotImplementedError

    def example(self) -> Any:
        """A valid message, with which the kernels are compiled."""
        raise NotImplementedError
