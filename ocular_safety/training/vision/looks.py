"""What each floor looks like to the camera, and what is unlike them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ocular_safety.arrays import Floats
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.novelty import NoveltyDetector, fit_novelty
from ocular_safety.context.ground import TILE
from ocular_safety.logs.log import Log
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.training.onnx_graphs import serialised

# An alarm brakes the robot as for its worst floor. Novel ground lies much farther out than this.
_NOVELTY_SLACK = 2.0
_MOST_SIGHTS = 5000


@dataclass(frozen=True)
class Looks:
    encoder_model: bytes
    novelty: NoveltyDetector | None
    typical: Floats  # [floor][feature]


def learn_looks(
    logs: Sequence[Log],
    fitting: Sequence[Sequence[MeasuredStop]],
    labels: Sequence[int],
    make_encoder: Callable[[Floats], bytes],
) -> Looks:
    """From the ground under each floor's `fitting` stops, and what the camera saw in passing."""
    passing = [
        (sight.encodings[stretch], log)
        for log in logs
        for sight in log.sights
        for stretch in np.flatnonzero(sight.familiar)
        if log.labels[stretch - 1] in labels
    ]
    # A log without commands was made for its sights.
    chosen = [each for each in passing if not len(each[1].commands)] or passing
    chosen = chosen[:: 1 + len(chosen) // _MOST_SIGHTS]
    seen = np.array([_footprint(*each, labels) for each in chosen])
    under = [footprints_of(own, labels) for own in fitting]
    # Neighbouring frames are alike, so the halves are earlier and later driving in each log.
    is_later = np.zeros(len(chosen), bool)
    for name in {log.name for _, log in chosen}:
        rows = np.flatnonzero([log.name == name for _, log in chosen])
        is_later[rows[len(rows) // 2 :]] = True
    known = np.concatenate([*(own[::2] for own in under), seen[~is_later]])
    others = np.concatenate([*(own[1::2] for own in under), seen[is_later]])
    encoder = Encoder(make_encoder(known))
    novelty = fit_novelty(encoder.encode(known), encoder.encode(others))
    return Looks(
        encoder.model,
        replace(novelty, threshold=_NOVELTY_SLACK * novelty.threshold),
        np.array([encoder.encode(own).mean(axis=0) for own in under]),
    )


def footprints_of(stops: Sequence[MeasuredStop], labels: Sequence[int]) -> Floats:
    return np.array([_footprint(np.asarray(stop.footprint), stop.log, labels) for stop in stops])


def share_encoder(footprints: Floats) -> bytes:
    """Encodes a footprint as the share of it that each floor's label has."""
    channels = footprints.shape[1]
    steps = [
        helper.make_node("GlobalAveragePool", ["footprint"], ["means"]),
        helper.make_node("Flatten", ["means"], ["shares"]),
        helper.make_node("MatMul", ["shares", "floors"], ["encoding"]),
    ]
    shapes = {"footprint": ["batch", *footprints.shape[1:]], "encoding": ["batch", channels - 1]}
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shapes[name]) for name in shapes
    )
    floors = numpy_helper.from_array(np.eye(channels, dtype=np.float32)[:, 1:], "floors")
    return serialised(helper.make_graph(steps, "shares", [first], [last], [floors]))


def _footprint(encoding: Floats, log: Log, labels: Sequence[int]) -> Floats:
    """With one channel for each of `labels`. The log's other labels count as unknown ground."""
    channels = [0, *(1 + labels.index(each) if each in labels else 0 for each in log.labels)]
    footprint = np.zeros((1 + len(labels), TILE, TILE), np.float32)
    np.add.at(footprint, channels, encoding.reshape(-1, TILE, TILE))
    return footprint
