"""Sensor mounts, composed from TF without ever waiting for it."""

import math
from collections.abc import Iterable

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.records.sensors import Quaternion, Transform


def rotation_matrix(quaternion: Quaternion) -> Floats:
    x, y, z, w = np.array(quaternion) / math.hypot(*quaternion)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )


def is_rotation(quaternion: Quaternion) -> bool:
    return abs(math.hypot(*quaternion) - 1.0) < 0.1


class Frames:
    def __init__(self, base: str) -> None:
        self.base = base.lstrip("/")
        self._links: dict[str, Transform] = {}
        self._mounts: dict[str, Floats] = {}
        self._relied_on: set[str] = set()

    def update(self, transforms: Iterable[Transform]) -> None:
        for transform in transforms:
            child = transform.child.lstrip("/")
            is_valid = is_rotation(transform.rotation) and math.isfinite(sum(transform.translation))
            if is_valid and self._links.get(child) != transform:
                self._links[child] = transform
                if child in self._relied_on:
                    self._mounts.clear()

    def mount(self, frame: str) -> Floats | None:
        """The 4x4 pose of `frame` in the base frame; the same object while it does not change."""
        if frame not in self._mounts:
            up, down = self._ancestors(frame.lstrip("/")), self._ancestors(self.base)
            common = next((name for name in up if name in down), None)
            if common is None:
                return None
            base_in_common = self._compose(down[: down.index(common)])
            frame_in_common = self._compose(up[: up.index(common)])
            self._mounts[frame] = np.linalg.solve(base_in_common, frame_in_common)
        return self._mounts[frame]

    def _ancestors(self, frame: str) -> list[str]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent.lstrip("/") not in chain:
            chain.append(link.parent.lstrip("/"))
        return chain

    def _compose(self, children: list[str]) -> Floats:
        self._relied_on.update(children)
        pose: Floats = np.eye(4)
        for child in children:
            link = np.eye(4)
            link[:3, :3] = rotation_matrix(self._links[child].rotation)
            link[:3, 3] = self._links[child].translation
            pose = link @ pose
        return pose
