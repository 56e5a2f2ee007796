"""The contract of a model that predicts where people walk, and its inference.

Input `history` [batch, 8, 2]: each track's positions, 0.4 s apart and oldest first, less its newest
one. Output `future` [batch, 12, 2]: those to come, less the same. A model that heeds neighbours may
also take `position` [batch, 2]: the newest positions less their mean. All are float32, in metres.
"""

from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.inference import open_session, run_session
from ocular_safety.records.tracks import FUTURE_STEPS, PAST_STEPS

_SHAPES = {"history": [PAST_STEPS, 2], "position": [2], "future": [FUTURE_STEPS, 2]}
_MAX_BYTES = 500_000_000


def constant_velocity(history: Floats) -> Floats:
    """The same job as `PathModel.predict`, from the last two positions."""
    newest = history[:, -1:]
    future: Floats = newest + (newest - history[:, -2:-1]) * np.c_[1 : FUTURE_STEPS + 1]
    return future


class PathModel:
    def __init__(self, file: Path) -> None:
        self._name = f"the path model {file}"
        try:
            if not (file.is_file() and file.stat().st_size <= _MAX_BYTES):
                raise InputError(f"needs to be a file of up to {_MAX_BYTES:,} bytes")
            self._session = session = open_session(file.read_bytes())
        except (InputError, OSError) as error:
            raise InputError(f"{self._name}: {error}") from None
        self._inputs = [tensor.name for tensor in session.get_inputs()]
        if set(self._inputs) - {"position"} != {"history"}:
            raise InputError(f"{self._name} needs the input 'history', and may have 'position' too")
        found = {tensor.name: tensor for tensor in (*session.get_inputs(), *session.get_outputs())}
        if "future" not in found:
            raise InputError(f"{self._name} needs the output 'future'")
        for name in (*self._inputs, "future"):
            shape, kind = found[name].shape, found[name].type
            if kind != "tensor(float)" or shape[1:] != _SHAPES[name] or isinstance(shape[0], int):
                needed = ", ".join(map(str, ["batch", *_SHAPES[name]]))
                raise InputError(
                    f"{self._name} needs '{name}' as float32 [{needed}], not {kind} {shape}"
                )
        self.predict(np.zeros((2, PAST_STEPS, 2)))

    def predict(self, history: Floats) -> Floats:
        """From the positions of all tracks at one time, [track][step][x, y], in a fixed frame."""
        newest = history[:, -1:]
        given = {"history": history - newest, "position": newest[:, 0] - newest[:, 0].mean(axis=0)}
        feed = {name: given[name].astype(np.float32) for name in self._inputs}
        (future,) = run_session(self._session, ["future"], feed, self._name)
        if future.shape != (len(history), FUTURE_STEPS, 2) or not np.isfinite(future).all():
            raise InputError(f"{self._name} answers with the wrong shape, or not finitely")
        return newest + future
