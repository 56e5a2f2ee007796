"""Opens ONNX models so that they share a small computer politely."""

import onnxruntime

from ocular_safety.errors import InputError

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
        cause = " ".join(str(error).split())
        raise InputError(f"the ONNX model cannot be loaded: {cause}") from error
