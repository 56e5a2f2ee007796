"""Runs the encoder that turns a footprint of the ground into a few numbers."""

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.conformal.checks import finite_array
from ocular_safety.errors import InputError
from ocular_safety.inference import open_session, run_session

# Bounds the memory that the layers take for a long log.
_BATCH = 256


class Encoder:
    """An ONNX model from float32 [batch, classes, H, W] to [batch, latent].

    A footprint holds the share of each class in each cell. Channel 0 is unknown ground.
    """

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._session = open_session(model)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        shapes = [tensor.shape for tensor in (*inputs, *outputs)]
        if (
            [len(shape) for shape in shapes] != [4, 2]
            or inputs[0].type != "tensor(float)"
            or isinstance(shapes[0][0], int)
            or not all(isinstance(length, int) for shape in shapes for length in shape[1:])
        ):
            raise InputError(
                "an encoder must map float32 [batch, classes, H, W] to [batch, latent] "
                f"with only the batch free, not {shapes}"
            )
        self._input, self._output = inputs[0].name, outputs[0].name
        self.footprint_shape: tuple[int, ...] = tuple(shapes[0][1:])
        self.latent_size: int = shapes[1][1]

    def __reduce__(self) -> tuple[type["Encoder"], tuple[bytes]]:
        """A session cannot be copied or sent to another process, but its model can."""
        return Encoder, (self.model,)

    def encode(self, footprints: ArrayLike) -> Floats:
        shares = finite_array("footprints", footprints, (None, *self.footprint_shape), np.float32)
        encodings = np.empty((len(shares), self.latent_size))
        for start in range(0, len(shares), _BATCH):
            rows = slice(start, start + _BATCH)
            feed = {self._input: shares[rows]}
            encodings[rows] = run_session(self._session, [self._output], feed, "the encoder")[0]
        return encodings
