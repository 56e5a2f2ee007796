"""Which floor each stop was on, and what each floor looks like."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ocular_safety.arrays import Floats
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.novelty import NoveltyDetector, fit_novelty
from ocular_safety.context.ground import TILE
from ocular_safety.errors import InputError
from ocular_safety.logs.log import UNNAMED_FLOOR, Log
from ocular_safety.logs.measured_stops import MeasuredStop

# An alarm brakes the robot as for its worst floor. Novel ground lies much farther out than this.
_NOVELTY_SLACK = 2.0
_MOST_SIGHTS = 5000
_OPSET, _IR_VERSION = 13, 7


@dataclass(frozen=True)
class Looks:
    encoder_model: bytes
    novelty: NoveltyDetector | None
    typical: Floats  # [floor][feature]


def sort_by_floor(
    stops: Sequence[MeasuredStop], labels: Mapping[str, int]
) -> dict[str, list[MeasuredStop]]:
    """By the camera's label, if any. A label that `labels` lacks is named after its logs."""
    by_key: dict[int | str, list[MeasuredStop]] = defaultdict(list)
    for stop in stops:
        by_key[stop.log.floor_at(stop.time) if stop.label is None else stop.label].append(stop)
    if len({type(key) for key in by_key}) > 1:
        blind = next(stop.log.name for stop in stops if stop.label is None)
        raise InputError(
            f"some logs have the camera's images, and {blind} lacks them; "
            "use one kind, or leave camera.topic out"
        )
    given = {label: name for name, label in labels.items()}
    floors: dict[str, list[MeasuredStop]] = {}
    for key, own in sorted(by_key.items(), key=lambda item: -len(item[1])):
        name = Counter(stop.log.floor_at(stop.time) for stop in own).most_common(1)[0][0]
        if isinstance(key, int):
            is_free = name not in (UNNAMED_FLOOR, *floors, *labels)
            name = given.get(key, name if is_free else f"label {key}")
        floors[name] = own
    return dict(sorted(floors.items(), key=lambda item: (item[1][0].label or 0, item[0])))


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
    graph = helper.make_graph(steps, "shares", [first], [last], [floors])
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return bytes(model.SerializeToString())


def _footprint(encoding: Floats, log: Log, labels: Sequence[int]) -> Floats:
    """With one channel for each of `labels`. The log's other labels count as unknown ground."""
    channels = [0, *(1 + labels.index(each) if each in labels else 0 for each in log.labels)]
    footprint = np.zeros((1 + len(labels), TILE, TILE), np.float32)
    np.add.at(footprint, channels, encoding.reshape(-1, TILE, TILE))
    return footprint
