"""People and other things that move."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError

MAX_TRACKS = 128  # from one tracker
# As in the ETH and UCY benchmarks, so that models trained on them fit.
STEP = 0.4  # s
PAST_STEPS, FUTURE_STEPS = 8, 12

_FARTHEST, _FASTEST, _LARGEST = 1e8, 50.0, 10.0  # m, m/s, m


@dataclass(slots=True)
class Tracks:
    """Discs, one row each. Velocities are over the ground, along the axes of `frame`."""

    stamp: float
    frame: str
    ids: Integers
    positions: Floats
    velocities: Floats
    radii: Floats
    paths: Floats | None = None  # [track][FUTURE_STEPS][x, y]; None for constant velocity

    def checked(self) -> "Tracks":
        """The same with arrays of the stated shapes, which may have come flat."""
        ids = np.array(self.ids, np.int64).reshape(-1)
        count = len(ids)
        if count > MAX_TRACKS:
            raise InputError(f"there are {count} tracks, and at most {MAX_TRACKS} fit")
        if len(set(ids.tolist())) < count:
            raise InputError("two tracks have the same id")

        def shaped(name: str, limit: float, *shape: int) -> Floats:
            values = np.array(getattr(self, name), float)
            if values.size != count * np.prod(shape):
                raise InputError(f"{name} has {values.size} numbers for {count} tracks")
            if not (np.abs(values) <= limit).all():
                raise InputError(f"{name} holds a number that is not finite, or above {limit:g}")
            return values.reshape(count, *shape)

        radii = shaped("radii", _LARGEST)
        if (radii < 0.0).any():
            raise InputError("radii holds a negative number")
        positions, velocities = shaped("positions", _FARTHEST, 2), shaped("velocities", _FASTEST, 2)
        paths = None if self.paths is None else shaped("paths", _FARTHEST, FUTURE_STEPS, 2)
        if paths is not None:
            steps = np.diff(paths, axis=1, prepend=positions[:, None])
            if (np.abs(steps) > _FASTEST * STEP).any():
                raise InputError(f"a path is faster than {_FASTEST:g} m/s")
        return Tracks(self.stamp, self.frame, ids, positions, velocities, radii, paths)
