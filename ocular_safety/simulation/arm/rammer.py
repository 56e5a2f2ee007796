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
# Within these the arm is up against a thing (m), itself (m) or a joint's limit (rad).
NEAR = 0.1, 0.05, 0.1
_CLOSING = 1e-4  # m or rad
_STOPPING = 0.3  # s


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
        self._retreat: Floats = np.zeros(0)
        self._rested_at = np.zeros(0)
        self.clearance = np.inf  # m, where the retreat began

    def wish(self, time: float, position: Floats) -> Floats:
        if RAM <= time < REST or 0.0 <= time - self._lets_go_at < _LET_GO:
            return np.zeros_like(position)
        if REST <= time < RETREAT:
            if not self._retreat.size:
                self._retreat, self._rested_at = self._away(position), self._physics.state[0]
            return self._retreat
        if RETREAT <= time < FLAIL:
            return self._flail
        tool, jacobian = self.body.tool_at(position)
        return self.at_top_speed(resolved(jacobian, self._aims[int(time > RAM)] - tool))

    @property
    def swings(self) -> bool:
        """The point that backs off is so near the axes that a joint needs half its top speed."""
        return bool(np.max(np.abs(self._retreat) / self.top_speeds) > 0.5)

    def retreat_meets_something(self) -> bool:
        """Whether it would have, with no filter. Moves the arm, so it is for after the run."""
        physics = self._physics
        physics.place(self._rested_at)
        before = physics.gaps(*np.add(NEAR, _CLOSING))
        for velocity, seconds in (self._retreat, RETREAT - REST), (0.0 * self._retreat, _STOPPING):
            physics.drive(velocity, seconds)
            after = physics.gaps(*NEAR)
            if any(gap < before.get(key, np.inf) - _CLOSING for key, gap in after.items()):
                return True
        return False

    def _away(self, position: Floats) -> Floats:
        self.clearance, link, point, normal = self._physics.nearest()
        frames, rates = self.body.pose(position)["frames"], np.zeros((len(position), 1))
        for joint in range(link):
            axis = frames[joint + 1, :, :3] @ self.body.chains[0]["axes"][joint]
            rates[joint] = np.cross(axis, point - frames[joint + 1, :, 3]) @ normal
        velocity = resolved(rates, np.array([_RETREAT_SPEED]))
        return min(velocity, self.at_top_speed(velocity), key=np.linalg.norm)
