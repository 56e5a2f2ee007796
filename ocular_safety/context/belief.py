"""What the robot has shown of one limit on its braking.

Bad news counts at once, and lasts until it is disproved. Good news fades with distance.
"""

import math
from dataclasses import dataclass

from ocular_safety.context.efforts import Effort

_BETTER = 1.2  # the least ratio that is news
_PROOFS = 3  # manoeuvres that lift a limit for good
_KEPT = 8
_BUMP = 0.3  # s; a loss of grip that ends this soon was the wheels leaving the ground


@dataclass(slots=True)
class _Proof:
    force: float
    odometer: float


class Belief:
    def __init__(self, calibrated: float) -> None:
        self.limit = math.inf  # m/s²
        self.latest: tuple[Effort, float] | None = None  # the most telling, with the odometer
        self._calibrated = calibrated
        self._proofs: dict[int, _Proof] = {}
        self._before_fall = -math.inf, math.inf  # when the limit fell, and from what

    @property
    def lasting(self) -> float:
        return min(self.limit, self._calibrated)

    def fall(self, stamp: float, least: float, most: float) -> None:
        """The force to be had lay between these. Only what is surely worse is news."""
        if most < self.lasting:
            if abs(stamp - self._before_fall[0]) > _BUMP:
                self._before_fall = stamp, self.limit
            self.limit = least
        self._proofs = {
            manoeuvre: _Proof(least if most < proof.force else proof.force, proof.odometer)
            for manoeuvre, proof in self._proofs.items()
            if most > _BETTER * self.lasting
        }

    def observe(self, effort: Effort, odometer: float, trust: float) -> None:
        known = self.latest
        if (
            effort.is_limit
            or not known
            or effort.force > (known[0].most if known[0].is_limit else known[0].force)
            or (odometer - known[1] > trust)
        ):
            self.latest = effort, odometer
        if effort.is_limit:
            self.fall(effort.stamp, effort.least, effort.most)
        if effort.least <= _BETTER * self.lasting:
            return
        fell_at, before = self._before_fall
        if 0.0 <= effort.stamp - fell_at <= _BUMP and (
            effort.least * _BETTER >= min(before, self._calibrated)
        ):
            self.limit = before
        proof = self._proofs.setdefault(effort.manoeuvre, _Proof(0.0, odometer))
        proof.force, proof.odometer = max(proof.force, effort.least), odometer
        if len(self._proofs) > _KEPT:
            del self._proofs[min(self._proofs)]
        self.limit = max(self.limit, self._best(_PROOFS))

    def shown(self, odometer: float, trust: float, needed: int) -> tuple[float, float]:
        """The most that `needed` manoeuvres have shown, and for how much farther it holds, m."""
        recent = [proof for proof in self._proofs.values() if odometer - proof.odometer < trust]
        if not recent:
            return 0.0, 0.0
        force = min(max(proof.force for proof in recent), self._best(needed))
        renewed = max(proof.odometer for proof in recent if proof.force * _BETTER >= force)
        return force, trust - (odometer - renewed)

    def _best(self, rank: int) -> float:
        forces = sorted((proof.force for proof in self._proofs.values()), reverse=True)
        return forces[rank - 1] if len(forces) >= rank else 0.0
