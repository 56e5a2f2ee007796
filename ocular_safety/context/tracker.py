"""Builds a `Context` from each image, on top of what is remembered."""

from collections.abc import Callable, Sequence

import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.context.camera import Camera
from ocular_safety.context.ground import CELL_SIZE, GroundMemory
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import Image, Odometry
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.health import CLOCK_HINT
from ocular_safety.sensing.motion import MotionEstimator, is_plausible

Encode = Callable[[dict[int, Floats]], tuple[Floats, Flags]]


class ContextTracker:
    def __init__(
        self, parameters: Parameters, labels: Sequence[int], encode: Encode, bundle: str
    ) -> None:
        self.frames = Frames(parameters.base_frame_id)
        self.motion = MotionEstimator(parameters, self.frames)
        self.camera = Camera(labels, self.frames, parameters.camera.ground_height)
        self._ground = GroundMemory(1 + len(labels))
        self._encode, self._bundle, self._timeout = encode, bundle, parameters.longest_timeout

    def on_odometry(self, now: float, odometry: Odometry) -> None:
        if abs(now - odometry.stamp) > self._timeout or not is_plausible(*odometry.velocity):
            return
        # Remembered ground is only as good as the motion that carries it.
        if abs(odometry.stamp - self.motion.latest.stamp) > self._timeout:
            self.motion.forget()
            self._ground.forget()
        self.motion.on_wheels(odometry)
        if self.motion.is_guessing:
            self._ground.forget()

    def observe(self, image: Image, depth: Image | None = None) -> Context:
        if not self.motion.remembers(image.stamp):
            raise InputError(f"there is no odometry for the image's stamp; {CLOCK_HINT}")
        grid = self._ground.centre_on(self.motion.position_at(image.stamp))
        self._ground.add(self.camera.votes(image, depth, grid))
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
