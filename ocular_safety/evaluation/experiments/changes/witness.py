"""Judges from the simulator's truth alone when a change has shown in the robot's response."""

import bisect
import math

from ocular_safety.records.sensors import Odometry
from ocular_safety.simulation.physics import GRAVITY
from ocular_safety.simulation.world import World

_DELAYS = 0.12, 0.03  # s: the latest and the soonest that an unchanged robot responds
_CLEARLY = 0.2  # m/s
_HALF_LENGTH = 0.25  # m


class Witness:
    """Bounds the speed that an unchanged robot could have, on any grip that the floor's look
    allows. A change has shown once the real speed is clearly outside those bounds.
    """

    def __init__(self, world: World) -> None:
        self._patches = world.patches
        self.shown_at = math.inf
        self.sped_up_at = 0.0  # the final stop begins here
        self._stamps, self._commands = [-math.inf], [0.0]
        self._least = self._most = self._stamp = 0.0

    def on_command(self, now: float, speed: float) -> None:
        if speed > 0.5 and speed >= self._commands[-1] - 1e-3:
            self.sped_up_at = now
        self._stamps.append(now)
        self._commands.append(speed)

    def on_truth(self, truth: Odometry) -> None:
        elapsed, self._stamp = truth.stamp - self._stamp, truth.stamp
        looks = [self._friction(truth.pose[0] + side * _HALF_LENGTH) for side in (-1.0, 1.0)]
        weak = min(low for low, _ in looks) * GRAVITY * elapsed
        strong = max(high for _, high in looks) * GRAVITY * elapsed
        first, last = (bisect.bisect(self._stamps, truth.stamp - delay) for delay in _DELAYS)
        in_force = self._commands[first - 1 : last]
        self._least += min(max(min(in_force) - self._least, -strong), weak)
        self._most += min(max(max(in_force) - self._most, -weak), strong)
        ahead, sideways, _ = truth.velocity
        outside = max(self._least - ahead, ahead - self._most, 0.0)
        if math.hypot(outside, sideways) > _CLEARLY:
            self.shown_at = min(self.shown_at, truth.stamp)

    def _friction(self, x: float) -> tuple[float, float]:
        patch = next((each for each in self._patches if each.box[0] <= x), self._patches[-1])
        return patch.appearance.friction
