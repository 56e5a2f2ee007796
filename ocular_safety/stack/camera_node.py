"""What the camera shows of the ground: the part of the context node that a log needs too."""

import dataclasses
import math
from collections import deque
from pathlib import Path

from ocular_safety.context.segmentation import Segmenter, confident_labels
from ocular_safety.context.tracker import ContextTracker
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import CameraInfo, Image, Odometry
from ocular_safety.stack.component import Component
from ocular_safety.stack.motion_inputs import motion_inputs
from ocular_safety.stack.ports import CONTEXT, Ports

_SAME_MOMENT = 0.02  # s between an image and its depth
_DEPTH_IMAGES = 30  # kept, since labelling an image takes a while
_LEAST_INTERVAL = 0.08  # s between the images that are used


class CameraNode(Component):
    period = 0.1

    def __init__(self, parameters: Parameters, tracker: ContextTracker) -> None:
        self._tracker, self._camera = tracker, parameters.camera
        model = self._camera.segmentation_model
        self._segmenter = Segmenter(Path(model)) if model else None
        self._timeout, self._observed_at = parameters.context_timeout, -math.inf
        self._waiting: deque[Image] = deque(maxlen=_DEPTH_IMAGES)
        self._depths: deque[Image] = deque(maxlen=_DEPTH_IMAGES)
        ports = Ports(parameters)
        super().__init__(
            [
                (ports.odometry, self._on_odometry),
                *motion_inputs(ports, tracker.frames, tracker.motion, self._after_reference),
                (ports.camera_info, self._on_info),
                (ports.depth, self._on_depth),
                (ports.image, self._on_image),
            ],
            [CONTEXT],
        )

    def tick(self, now: float) -> None:
        if abs(now - self._observed_at) > self._timeout:
            self._tell(now, self._tracker.blind(now))
            if len(self._waiting) == _DEPTH_IMAGES:
                self.note("no image on camera.depth_topic has the stamp of one on camera.topic")

    def _tell(self, now: float, seen: Context) -> None:
        self.send(CONTEXT, seen)

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        self._tracker.on_odometry(now, odometry)

    def _after_reference(self, now: float) -> None:
        """The motion estimator has taken a reading of the reference odometry."""

    def _on_info(self, now: float, info: CameraInfo) -> None:
        self._tracker.camera.info = info

    def _on_image(self, now: float, image: Image) -> None:
        if not self._camera.depth_topic:
            self._observe(now, image, None)
        elif depth := _same_moment(image, self._depths):
            self._waiting.clear()
            self._observe(now, image, depth)
        else:
            self._waiting.append(image)

    def _on_depth(self, now: float, depth: Image) -> None:
        self._depths.append(depth)
        if image := _same_moment(depth, self._waiting):
            # Later images stay, since their depth may be on its way.
            while self._waiting.popleft() is not image:
                pass
            self._observe(now, image, depth)

    def _observe(self, now: float, image: Image, depth: Image | None) -> None:
        if abs(image.stamp - self._observed_at) < _LEAST_INTERVAL:
            return
        try:
            if abs(now - image.stamp) > self._timeout:
                raise InputError("the images' stamps are off by more than context_timeout")
            if self._segmenter:
                logits, camera = self._segmenter.logits(image.pixels), self._camera
                labels = confident_labels(logits, camera.temperature, camera.min_confidence)
                image = dataclasses.replace(image, pixels=labels)
            self._tell(now, self._tracker.observe(image, depth))
        except InputError as error:
            self.note(str(error))
        else:
            self._observed_at = image.stamp
            self.note("")


def _same_moment(image: Image, others: deque[Image]) -> Image | None:
    nearest = min(others, key=lambda other: abs(other.stamp - image.stamp), default=None)
    return nearest if nearest and abs(nearest.stamp - image.stamp) <= _SAME_MOMENT else None
