"""Sensor mounts, composed from TF without ever waiting for it."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import Quaternion, Transform

MAX_FRAMES = 10_000
_HISTORY = 256  # transforms for each moving link
_STALE = 1.0  # s


def rotation_matrix(quaternion: Quaternion) -> Floats:
    size = math.hypot(*quaternion)
    x, y, z, w = (part / size for part in quaternion)
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )


def is_rotation(quaternion: Quaternion) -> bool:
    return abs(math.hypot(*quaternion) - 1.0) < 0.1


def check_upright(frame: str, mount: Floats) -> None:
    """Upside down will do too."""
    if abs(mount[2, 2]) < math.cos(math.radians(30.0)):
        raise InputError(f"frame '{frame}' is tilted by more than 30 degrees")


class Frames:
    def __init__(self, base: str) -> None:
        self.base = base.lstrip("/")
        self._links: dict[str, Transform] = {}  # the latest, by child
        self._histories: dict[str, deque[Transform]] = {}
        self._fixed_mounts: dict[str, Floats] = {}

    def update(self, transforms: Iterable[Transform]) -> None:
        """Fixed transforms, which hold at any time."""
        for child, transform in self._valid(transforms):
            self._links[child] = transform
            self._histories.pop(child, None)
            self._fixed_mounts.clear()

    def update_moving(self, transforms: Iterable[Transform]) -> None:
        for child, transform in self._valid(transforms):
            history = self._histories.get(child)
            if history is None or abs(transform.stamp - history[-1].stamp) > _STALE:
                history = self._histories[child] = deque(maxlen=_HISTORY)
                self._fixed_mounts.clear()
            if history and transform.stamp == history[-1].stamp:
                history.pop()
            if not history or transform.stamp > history[-1].stamp:
                history.append(transform)
                self._links[child] = transform

    def forget(self) -> None:
        for child in self._histories:
            del self._links[child]
        self._histories.clear()

    def mount(self, frame: str, stamp: float | None = None) -> Floats | None:
        """The 4x4 pose of `frame` in the base frame, at `stamp` or else the latest."""
        if frame in self._fixed_mounts:
            return self._fixed_mounts[frame]
        up, down = self._ancestors(frame.lstrip("/")), self._ancestors(self.base)
        common = next((name for name in up if name in down), None)
        if common is None:
            return None
        up, down = up[: up.index(common)], down[: down.index(common)]
        mount = np.linalg.solve(self._compose(down, stamp), self._compose(up, stamp))
        if self._histories.keys().isdisjoint(up + down):
            self._fixed_mounts[frame] = mount
        return mount

    def _valid(self, transforms: Iterable[Transform]) -> Iterable[tuple[str, Transform]]:
        for transform in transforms:
            child = transform.child.lstrip("/")
            is_sound = is_rotation(transform.rotation) and math.isfinite(sum(transform.translation))
            if is_sound and (child in self._links or len(self._links) < MAX_FRAMES):
                yield child, transform

    def _ancestors(self, frame: str) -> list[str]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent.lstrip("/") not in chain:
            chain.append(link.parent.lstrip("/"))
        return chain

    def _compose(self, children: list[str], stamp: float | None) -> Floats:
        pose: Floats = np.eye(4)
        for child in children:
            before, after, share = self._around(child, stamp)
            first, second = np.array(before.rotation), np.array(after.rotation)
            x, y, z, w = first + share * (math.copysign(1.0, first @ second) * second - first)
            link = np.eye(4)
            link[:3, :3] = rotation_matrix((x, y, z, w))
            link[:3, 3] = before.translation + share * np.subtract(
                after.translation, before.translation
            )
            pose = link @ pose
        return pose

    def _around(self, child: str, stamp: float | None) -> tuple[Transform, Transform, float]:
        """Two transforms, and how far the stamp lies along them; above 1 past the latest."""
        latest, history = self._links[child], self._histories.get(child)
        # A zero stamp marks a transform that its sender means to hold for ever.
        if stamp is None or history is None or latest.stamp == 0.0:
            return latest, latest, 0.0
        if abs(stamp - latest.stamp) > _STALE:
            raise InputError(f"TF for frame '{child}' is not from the time of the message")
        index = len(history) - 1
        while index > 1 and history[index - 1].stamp > stamp:
            index -= 1
        before, after = history[max(index - 1, 0)], history[index]
        share = (stamp - before.stamp) / (after.stamp - before.stamp or math.inf)
        return before, after, min(max(share, 0.0), 2.0)
