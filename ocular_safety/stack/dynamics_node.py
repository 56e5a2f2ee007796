"""The dynamics node."""

from ocular_safety.bundle.files import bundle_for
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context, Dynamics
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import CONTEXT, DYNAMICS


class DynamicsNode(Component):
    def __init__(self, parameters: Parameters) -> None:
        self._bundle = bundle = bundle_for(parameters)
        axes, features = len(parameters.robot.braking), bundle.prototypes.shape[1]
        self._model = DynamicsModel(bundle.dynamics_model, axes, features)
        super().__init__([(CONTEXT, self._on_context)], [DYNAMICS])

    def _on_context(self, now: float, context: Context) -> None:
        try:
            if context.bundle != self._bundle.id:
                raise InputError("the context node runs another bundle")
            model = compact(self._model, self._bundle.manifest, context.encodings)
        except InputError as error:
            self.note(str(error))
        else:
            self.send(DYNAMICS, Dynamics(context, self._bundle.id, model))
