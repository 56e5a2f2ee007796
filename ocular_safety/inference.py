"""Opens ONNX models so that they share a small computer politely."""

from collections.abc import Mapping, Sequence

import onnxruntime

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError, one_line

_FATAL_ONLY = 4


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A session on one CPU thread that sleeps, rather than spins, between calls."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    options.log_severity_level = _FATAL_ONLY
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise InputError(f"the ONNX model cannot be loaded: {one_line(error)}") from error


def run_session(
    session: onnxruntime.InferenceSession,
    outputs: Sequence[str],
    inputs: Mapping[str, Floats],
    name: str,
) -> list[Floats]:
    """A model can pass every check of its declared shapes and still fail on real data."""
    try:
        return list(session.run(outputs, inputs))
    except Exception as error:
        raise InputError(f"{name} fails: {one_line(error)}") from error
