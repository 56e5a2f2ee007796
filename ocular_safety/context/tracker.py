"""Builds a `Context` from each image, on top of what is remembered."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ocular_safety.arrays import Flags, Floats, Integers
from ocular_safety.context.camera import Camera
from ocular_safety.context.ground import CELL_SIZE, GroundMemory
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import Image, Odometry, Triple
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.health import CLOCK_HINT
from ocular_safety.sensing.motion import MotionEstimator, is_plausible

Encode = Callable[[dict[int, Floats]], tuple[Floats, Flags]]

_SAME_PLACE = 0.05  # m and rad


class ContextTracker:
    def __init__(
        self, parameters: Parameters, labels: Sequence[int], encode: Encode, bundle: str
    ) -> None:
        self.frames = Frames(parameters.base_frame_id)
        self.motion = MotionEstimator(parameters, self.frames)
        self.camera = Camera(labels, self.frames, parameters.camera.ground_height)
        self._ground = GroundMemory(1 + len(labels))
        self._taken: tuple[Integers | Floats, Triple] | None = None  # the last new picture
        self._encode, self._bundle, self._timeout = encode, bundle, parameters.longest_timeout

    def on_odometry(self, now: float, odometry: Odometry) -> None:
        if abs(now - odometry.stamp) > self._timeout or not is_plausible(*odometry.velocity):
            return
        # Remembered ground is only as good as the motion that carries it.
        if abs(odometry.stamp - self.motion.latest.stamp) > self._timeout:
            self.motion.forget()
            self._taken = None
            self._ground.forget()
        self.motion.on_wheels(odometry)
        if self.motion.is_guessing:
            self._ground.forget()

    def observe(self, image: Image, depth: Image | None = None) -> Context:
        if not self.motion.remembers(image.stamp):
            raise InputError(f"there is no odometry for the image's stamp; {CLOCK_HINT}")
        position = self.motion.position_at(image.stamp)
        grid = self._ground.centre_on(position)
        votes = self.camera.votes(image, depth, grid)
        if self._taken is None or not np.array_equal(image.pixels, self._taken[0]):
            self._taken = image.pixels, position
        if math.dist(position, self._taken[1]) < _SAME_PLACE:
            self._ground.add(votes)
        # From a new place, only a plain floor gives the same picture, or else a frozen camera.
        elif np.count_nonzero(votes[1:].any(axis=(1, 2))) <= 1:
            self._ground.add(votes * self._ground.unseen())
        cells, footprints = self._ground.stretches()
        return Context(
            image.stamp,
            self.frames.base,
            self._bundle,
            grid.corner,
            CELL_SIZE,
            cells,
            *self._encode(footprints),
        )

    def blind(self, now: float) -> Context:
        """No ground at all, which still lets the filter learn its worst floor."""
        self._ground.forget()
        nothing = np.zeros((0, 0), np.uint8)
        frame, origin = self.frames.base, (0.0, 0.0, 0.0)
        return Context(now, frame, self._bundle, origin, CELL_SIZE, nothing, *self._encode({}))
