"""Action and reaction: learns from how the robot answers its commands, and corrects the context."""

import math
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from ocular_safety.bundle.contents import Bundle
from ocular_safety.context.efforts import EffortFinder
from ocular_safety.context.floors import Floors
from ocular_safety.context.ground import cells_around
from ocular_safety.context.numbers import FloorNumbers
from ocular_safety.context.slip import Sample, SlipTracker
from ocular_safety.context.traction import Traction
from ocular_safety.parameters.footprint import outer_radius
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import UNSEEN, Context
from ocular_safety.robots.planar.poses import compose, invert
from ocular_safety.sensing.motion import MotionEstimator

_MISPLACED = 0.4  # m by which the edge of a floor may be off, with the wheels spinning
_NEWS = 0.9  # a limit that falls below this share is told at once

Limit = Annotated[float, Field(gt=0.0, allow_inf_nan=False)] | None


class _Limits(BaseModel):
    """In m/s²; None where the calibration stands."""

    model_config = ConfigDict(extra="forbid")

    stretches: list[Limit]
    drive: Limit
    brakes: Limit


class ResponseTracker:
    def __init__(self, parameters: Parameters, bundle: Bundle, motion: MotionEstimator) -> None:
        self._floors, self._motion = Floors(bundle, parameters.risk), motion
        self.traction = Traction(parameters, self._floors)
        self._radius = outer_radius(parameters.robot.footprint)
        self._slip = SlipTracker()
        self.efforts = EffortFinder(self._radius, parameters.robot.latency)
        self._numbers: FloorNumbers | None = None
        if len(bundle.prior.std):
            self._numbers = FloorNumbers(bundle, self._floors, self.efforts.command_at)
        self.seen: Context | None = None  # the latest, before its correction
        self._seen_from = motion.latest.position
        motors = self.traction.motors
        self._beliefs = [*self.traction.beliefs, motors.drive, motors.brakes]
        self._told = [belief.lasting for belief in self._beliefs]
        self._position = motion.latest.position

    def on_wheels(self, wheels_turn: float) -> bool:
        """After the motion estimator has taken a reading. True if there is bad news."""
        motion, latest = self._motion, self._motion.latest
        self.traction.odometer += math.dist(latest.position[:2], self._position[:2])
        self._position, downhill = latest.position, complex(*latest.slope[:2])
        felt = None if motion.acceleration is None else complex(*motion.acceleration)
        ahead, sideways, turn = motion.wheels  # the gyro has replaced their turn
        wheels = ahead, sideways, wheels_turn
        return self._add(self._slip.on_wheels(latest.stamp, wheels, turn, felt, downhill))

    def on_reference(self) -> bool:
        downhill = complex(*self._motion.latest.slope[:2])
        return self._add(self._slip.on_reference(*self._motion.reference, downhill))

    def correct(self, seen: Context, now: float) -> Context:
        self.seen, self._seen_from = seen, self._motion.position_at(seen.stamp)
        self._told = [belief.lasting for belief in self._beliefs]
        if not self.traction.is_blind:
            _, cells = cells_around(seen, invert(seen.grid_pose)[:2], seen.cell_size)
            cell = int(cells.max()) if cells.size else UNSEEN
            # A skid that nothing measures makes the camera forget the ground, just when it counts.
            if cell != UNSEEN or not self._motion.is_guessing:
                self.traction.underfoot = _stretch(cell)
        if self._numbers and self._numbers.adopted:
            seen = replace(seen, encodings=seen.encodings.copy())
            for stretch, numbers in self._numbers.adopted.items():
                seen.encodings[stretch, -len(numbers) :] = numbers
        return self.traction.correct(seen, now)

    def learned(self) -> Any:
        *stretches, drive, brakes = (
            round(belief.limit, 3) if belief.limit == belief.lasting else None
            for belief in self._beliefs
        )
        return _Limits.model_construct(stretches=stretches, drive=drive, brakes=brakes).model_dump()

    def recall(self, learned: Any) -> None:
        stored = _Limits.model_validate(learned)
        limits = [*stored.stretches, stored.drive, stored.brakes]
        for belief, limit in list(zip(self._beliefs, limits, strict=True)):
            belief.limit = limit or math.inf

    def _add(self, sample: Sample | None) -> bool:
        floor, motor = self.efforts.add(sample) if sample else (None, None)
        if sample and self._numbers:
            stretch = self.traction.underfoot
            is_plain = not self.traction.is_suspect(stretch)
            self._numbers.add(sample, stretch if is_plain and (floor or motor) else 0)
        if floor:
            self.traction.observe(floor, self._nearby())
        if motor:
            self.traction.motors.observe(motor, self.traction.odometer)
        return bool(floor or motor) and any(
            belief.lasting < _NEWS * told
            for belief, told in zip(self._beliefs, self._told, strict=True)
        )

    def _nearby(self) -> set[int]:
        if self.traction.is_blind or self._motion.is_guessing:
            return {self.traction.underfoot}
        seen, position = self.seen, self._seen_from
        if seen is None or not seen.cells.size:
            return {0}
        robot = compose(invert(compose(position, seen.grid_pose)), self._motion.latest.position)
        distances, cells = cells_around(seen, robot[:2], self._radius + _MISPLACED)
        # Ground beside the camera's view is no reason to doubt which floor it was.
        counts = (cells != UNSEEN) | (distances < self._radius / 2.0)
        return {_stretch(cell) for cell in set(cells[counts].tolist())} or {0}


def _stretch(cell: int) -> int:
    return 0 if cell == UNSEEN else cell
