"""The contract of a dynamics model, and its inference.

Inputs `velocity`, `command` [batch, axes] and `context` [batch, features]; outputs
`next_velocity` and its standard deviation `std` [batch, axes], one step later. All are float32.
"""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.inference import open_session, run_session

INPUTS = "velocity", "command", "context"
OUTPUTS = "next_velocity", "std"
# Optional metadata: how many of the context's first features have no effect.
IGNORED_FEATURES = "ignored_features"


class DynamicsModel:
    def __init__(self, model: bytes, axes: int, features: int) -> None:
        self._session = session = open_session(model)
        found = {tensor.name: tensor for tensor in (*session.get_inputs(), *session.get_outputs())}
        for name in (*INPUTS, *OUTPUTS):
            columns = features if name == "context" else axes
            needed = f"the dynamics model needs '{name}' as float32 [batch, {columns}]"
            if name not in found:
                raise InputError(f"{needed}, and has only {', '.join(found)}")
            shape, kind = found[name].shape, found[name].type
            if kind != "tensor(float)" or shape[1:] != [columns] or isinstance(shape[0], int):
                raise InputError(f"{needed}, not {kind} {shape}")
        if len(session.get_inputs()) != len(INPUTS):
            raise InputError(f"the dynamics model may have no inputs but {', '.join(INPUTS)}")
        ignored = session.get_modelmeta().custom_metadata_map.get(IGNORED_FEATURES, "0")
        if ignored not in map(str, range(features + 1)):
            raise InputError(f"the dynamics model's {IGNORED_FEATURES} needs to be 0 to {features}")
        self.ignored_features = int(ignored)

    def predict(self, velocity: Floats, command: Floats, context: Floats) -> tuple[Floats, Floats]:
        given = (np.asarray(values, np.float32) for values in (velocity, command, context))
        feed = dict(zip(INPUTS, given, strict=True))
        following, std = run_session(self._session, OUTPUTS, feed, "the dynamics model")
        if not following.shape == std.shape == velocity.shape:
            raise InputError(
                f"the dynamics model answers a batch of {velocity.shape} "
                f"with {following.shape} and {std.shape}"
            )
        return following, std
