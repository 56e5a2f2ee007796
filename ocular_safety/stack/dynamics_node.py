"""The dynamics node."""

from dataclasses import replace

import numpy as np

from ocular_safety.bundle.files import bundle_for
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.knowledge import MAX_STRETCHES, Context, Dynamics
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import CONTEXT, DYNAMICS


class DynamicsNode(Component):
    def __init__(self, parameters: StackParameters) -> None:
        self._bundle = bundle = bundle_for(parameters)
        axes, features = len(parameters.robot.braking), bundle.prototypes.shape[1]
        self._model = DynamicsModel(bundle.dynamics_model, axes, features)
        # Refuses at the start a model that cannot stop on the bundle's own floors.
        compact(self._model, bundle.manifest, bundle.prototypes)
        super().__init__([(CONTEXT, self._on_context)], [DYNAMICS])

    def _on_context(self, now: float, context: Context) -> None:
        try:
            if context.bundle != self._bundle.id:
                raise InputError("the context node runs another bundle")
            encodings, features = context.encodings, self._bundle.prototypes.shape[1]
            is_shaped = 1 <= len(encodings) <= MAX_STRETCHES and encodings.shape[1] == features
            if not (is_shaped and np.isfinite(encodings).all()):
                raise InputError("the context's encodings are not finite, or have the wrong shape")
            grip = context.grip
            if len(grip) not in (1, len(encodings)) or not 0.0 < grip.min() <= grip.max() <= 1.0:
                raise InputError("the context's grip needs a share above 0 for each stretch")
            model = compact(self._model, self._bundle.manifest, encodings)
            model = replace(model, braking=model.braking * grip[:, None, None])
        except InputError as error:
            self.note(str(error))
        else:
            self.note("")
            self.send(DYNAMICS, Dynamics(context, self._bundle.id, model))
