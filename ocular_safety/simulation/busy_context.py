"""A context node with a heavy model, to show what that costs the fast node."""

import time

from ocular_safety.records.sensors import Image
from ocular_safety.stack.context_node import ContextNode

_INFERENCE = 0.5  # s of a whole core, for each image


class BusyContextNode(ContextNode):
    def _on_image(self, now: float, image: Image) -> None:
        super()._on_image(now, image)
        end = time.monotonic() + _INFERENCE
        while time.monotonic() < end:
            pass
