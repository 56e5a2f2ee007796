"""The simulator with a 1 kHz clock, as Gazebo has, which loads every node that follows it."""

import time

from ocular_safety.simulation.simulator import TICK, Simulator
from ocular_safety.stack.ports import CLOCK

_PARTS = 10  # of a tick
_MOST_BEHIND = 50  # parts that are made up for; beyond that, simulated time runs slow


class FineClockSimulator(Simulator):
    period = TICK / _PARTS
    _parts = 0
    _done_until = 0.0

    def tick(self, now: float) -> None:
        steady = time.monotonic()
        self._done_until = max(self._done_until, steady - _MOST_BEHIND * self.period)
        while self._done_until < steady:
            self._done_until += self.period
            self._parts += 1
            if self._parts % _PARTS:
                self.send(CLOCK, self._parts * self.period)
            else:
                super().tick(now)
