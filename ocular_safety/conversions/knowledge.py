"""The package's own messages."""

import numpy as np

from ocular_safety.conversions.common import Message, flat, read_stamp, shaped, write_header
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.records.knowledge import Calibration, CompactModel, Context, Dynamics, Response

_MODEL = ("braking", "lag", "spread", "drift")
_TREE = {
    "feature": "i",
    "split": "d",
    "left": "i",
    "right": "i",
    "thresholds": "d",
    "counts": "i",
    "shifted": "i",
}
_ESTIMATES = ("friction", "load", "brakes")
_WORDS = ("action", "cause", "mode", "mode_cause", "zone")
_VELOCITIES = ("command", "output", "advice")


def read_context(message: Message) -> Context:
    x, y, yaw = map(float, message.grid_pose)
    return Context(
        stamp=read_stamp(message.header),
        frame=message.header.frame_id,
        bundle=message.bundle,
        grid_pose=(x, y, yaw),
        cell_size=message.cell_size,
        cells=shaped(message.cells, message.grid_size, message.grid_size).astype(np.uint8),
        encodings=shaped(message.encodings, len(message.familiar), -1),
        familiar=np.array(message.familiar, bool),
        grip=np.array(message.grip if len(message.grip) else [1.0]),
        response=Response(
            **{name: tuple(getattr(message, name).tolist()) for name in _ESTIMATES},
            is_untried=message.is_untried,
            finding=message.finding,
        ),
    )


def write_context(message: Message, context: Context) -> None:
    write_header(message.header, context.stamp, context.frame)
    message.bundle, message.cell_size = context.bundle, context.cell_size
    message.grid_pose, message.grid_size = np.array(context.grid_pose), len(context.cells)
    message.cells, message.encodings = flat(context.cells, "B"), flat(context.encodings, "f")
    message.familiar, message.grip = context.familiar.tolist(), flat(context.grip)
    response = context.response
    message.is_untried, message.finding = response.is_untried, response.finding
    for name in _ESTIMATES:
        setattr(message, name, np.array(getattr(response, name)))


def read_dynamics(message: Message) -> Dynamics:
    speeds = shaped(message.speeds, -1, message.axes)
    parts = (shaped(getattr(message, name), -1, *speeds.shape) for name in _MODEL)
    return Dynamics(read_context(message.context), message.bundle, CompactModel(speeds, *parts))


def write_dynamics(message: Message, dynamics: Dynamics) -> None:
    write_context(message.context, dynamics.context)
    message.bundle, message.axes = dynamics.bundle, dynamics.model.speeds.shape[1]
    for name in ("speeds", *_MODEL):
        setattr(message, name, flat(getattr(dynamics.model, name)))


def read_calibration(message: Message) -> Calibration:
    return Calibration(
        stamp=read_stamp(message.header),
        bundle=message.bundle,
        risk=message.risk,
        top_speeds=shaped(message.top_speeds, len(message.thresholds), -1),
        **{name: np.array(getattr(message, name)) for name in _TREE},
    )


def write_calibration(message: Message, calibration: Calibration) -> None:
    write_header(message.header, calibration.stamp, "")
    message.bundle, message.risk = calibration.bundle, calibration.risk
    message.top_speeds = flat(calibration.top_speeds)
    for name, code in _TREE.items():
        setattr(message, name, flat(getattr(calibration, name), code))


def read_status(message: Message) -> FilterStatus:
    fields = {name: getattr(message, name) for name in _WORDS}
    fields |= {name: np.array(getattr(message, name)) for name in _VELOCITIES}
    decision = Decision(read_stamp(message.header), **fields)
    envelope = shaped(message.envelope, -1, len(decision.output))
    return FilterStatus(decision, message.header.frame_id, envelope)


def write_status(message: Message, status: FilterStatus) -> None:
    decision = status.decision
    write_header(message.header, decision.stamp, status.frame)
    for name in _WORDS:
        setattr(message, name, getattr(decision, name))
    for name in _VELOCITIES:
        setattr(message, name, flat(getattr(decision, name)))
    message.envelope = flat(status.envelope)
