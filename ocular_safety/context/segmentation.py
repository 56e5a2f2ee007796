"""Labels a colour image with a user's ONNX model.

The model maps float32 [1, 3, H, W], red, green and blue from 0 to 1, to logits [1, classes, h, w].
A class's number is its label.
"""

from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.context.camera import resampled
from ocular_safety.errors import InputError
from ocular_safety.inference import open_session, run_session
from ocular_safety.sensing.ground_projection import UNKNOWN_LABEL


class Segmenter:
    def __init__(self, file: Path) -> None:
        try:
            self._session = open_session(file.read_bytes())
        except OSError as error:
            raise InputError(f"segmentation model {file}: {error.strerror}") from None
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        shape = inputs[0].shape
        if (len(inputs), inputs[0].type, len(shape), len(outputs[0].shape)) != (
            1,
            "tensor(float)",
            4,
            4,
        ) or shape[1] != 3:
            raise InputError(
                f"segmentation model {file}: needs to map float32 [1, 3, H, W] to "
                f"[1, classes, h, w], not {[each.shape for each in inputs]} to {outputs[0].shape}"
            )
        self._input, self._output, self._size = inputs[0].name, outputs[0].name, shape[2:]

    def logits(self, pixels: Integers | Floats) -> Floats:
        """[class][row][column]."""
        if pixels.ndim != 3:
            raise InputError("camera.segmentation_model needs colour images on camera.topic")
        height, width = (
            fixed if isinstance(fixed, int) else given
            for fixed, given in zip(self._size, pixels.shape, strict=False)
        )
        colours = resampled(pixels, height, width).transpose(2, 0, 1)[None]
        scaled = np.divide(colours, 255.0, dtype=np.float32, order="C")
        name = f"the segmentation model, at {width}x{height},"
        answer = run_session(self._session, [self._output], {self._input: scaled}, name)[0]
        logits = np.asarray(answer[0], np.float32)
        if not 2 <= len(logits) <= UNKNOWN_LABEL:
            raise InputError(f"the segmentation model needs 2 to {UNKNOWN_LABEL} classes")
        return logits


def confident_labels(logits: Floats, temperature: float, min_confidence: float) -> Integers:
    """The likeliest class, or unknown where softmax(logits / temperature) doubts it."""
    # Class by class, each pass stays in the cache, which argmax along the first axis does not.
    highest, scale = logits.max(axis=0), np.float32(1.0 / temperature)
    labels, odds = np.zeros(highest.shape, np.uint8), np.zeros_like(highest)
    gap = np.empty_like(highest)
    with np.errstate(invalid="ignore"):
        for label, plane in enumerate(logits):
            np.subtract(plane, highest, out=gap)
            np.maximum(labels, (gap == 0.0) * np.uint8(label), out=labels)
            gap *= scale
            odds += np.exp(gap, out=gap)
    is_sure = odds * min_confidence <= 1.0  # NaN is not
    return np.where(is_sure, labels, np.uint8(UNKNOWN_LABEL))
