"""A controller that aims at obstacles and limits at top speed. It may know the truth."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.simulation.arm.controllers import Controller, resolved
from ocular_safety.simulation.arm.physics import ArmPhysics

# s at which each manoeuvre ends
RAM, REST, RETREAT, FLAIL, DURATION = 1.5, 1.8, 2.0, 3.3, 4.5
_RETREAT_SPEED = 0.1  # m/s
_LET_GO = 0.15  # s


class Rammer(Controller):
    """Rams a pillar, rests, backs straight off whatever is nearest, drives all joints one way, and
    rams another pillar, letting go once on the way."""

    def __init__(
        self,
        parameters: ArmParameters,
        is_filtered: bool,
        physics: ArmPhysics,
        boxes: Floats,
        seed: int,
    ) -> None:
        super().__init__(parameters, is_filtered)
        random, self._physics = np.random.default_rng([seed, 2]), physics
        aims = np.array([random.uniform(*box) for box in boxes])
        self._aims = aims[np.argsort(np.linalg.norm(aims - physics.tool(), axis=1))]
        self._flail = self.at_top_speed(random.uniform(-self.top_speeds, self.top_speeds))
        self._lets_go_at = random.uniform(RETREAT, DURATION - _LET_GO)
        self._retreat: Floats | None = None
        self.clearance = np.inf  # m, where the retreat began

    def wish(self, time: float, position: Floats) -> Floats:
        if RAM <= time < REST or 0.0 <= time - self._lets_go_at < _LET_GO:
            return np.zeros_like(position)
        if REST <= time < RETREAT:
            if self._retreat is None:
                self._retreat = self._away(position)
            return self._retreat
        if RETREAT <= time < FLAIL:
            return self._flail
        tool, jacobian = self.body.tool_at(position)
        return self.at_top_speed(resolved(jacobian, self._aims[int(time > RAM)] - tool))

    def _away(self, position: Floats) -> Floats:
        self.clearance, link, point, normal = self._physics.nearest()
        frames, rates = self.body.pose(position)["frames"], np.zeros((len(position), 1))
        for joint in range(link):
            axis = frames[joint + 1, :, :3] @ self.body.chains[0]["axes"][joint]
            rates[joint] = np.cross(axis, point - frames[joint + 1, :, 3]) @ normal
        velocity = resolved(rates, np.array([_RETREAT_SPEED]))
        return np.array(velocity / max(np.abs(velocity / self.top_speeds).max(), 1.0))
