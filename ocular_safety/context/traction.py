"""The camera predicts, and the robot's response corrects."""

import math
from dataclasses import replace

import numpy as np

from ocular_safety.context.belief import Belief
from ocular_safety.context.efforts import Effort
from ocular_safety.context.floors import Floors
from ocular_safety.context.ground import cell_distances
from ocular_safety.context.motors import Motors
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import MAX_STRETCHES, Context, Response
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.poses import invert

_LEAST_GRIP = 0.02
_NOTABLE = 0.85  # of the calibrated braking
_BLIND_CELLS, _BLIND_CELL_SIZE = 64, 0.4  # m


class Traction:
    def __init__(self, parameters: Parameters, floors: Floors) -> None:
        self._floors, self._trust = floors, parameters.adaptation.trust_distance
        self.is_blind = not (parameters.camera.topic and floors.has_camera)
        self.beliefs = [Belief(assured) for assured in floors.assured]
        self.motors = Motors(floors, parameters.robot.max_velocity[0])
        self.odometer = 0.0  # m
        self._told = self._stretch_named(parameters.adaptation.floor)
        self.underfoot = self._told if self.is_blind else 0

    def tell(self, name: str) -> None:
        """The operator's word. A new one also clears what was held against that floor."""
        previous, self._told = self._told, self._floors.worst
        try:
            self._told = self._stretch_named(name)
            if name and self._told != previous:
                self.beliefs[self._told].limit = math.inf
        finally:
            if self.is_blind:
                self.underfoot = self._told

    def observe(self, effort: Effort, nearby: set[int]) -> None:
        """`nearby` are the stretches that the wheels may have been on."""
        beliefs = [self.beliefs[stretch] for stretch in nearby]
        if len(beliefs) == 1:
            beliefs[0].observe(effort, self.odometer, self._trust)
        elif effort.is_limit and effort.most < min(belief.lasting for belief in beliefs):
            for belief in beliefs:
                belief.fall(effort.stamp, effort.least, effort.most)

    def correct(self, seen: Context, now: float) -> Context:
        context = seen.all_on(self._told) if self.is_blind else seen
        floors, motors = self._floors, self.motors.braking(now)
        encodings, grip, findings = context.encodings.copy(), np.ones(len(self.beliefs)), []
        for stretch, belief in enumerate(self.beliefs):
            floor = stretch
            if belief.limit < floors.assured[stretch]:
                floor = min(stretch, floors.nearest(belief.lasting), key=floors.assured.__getitem__)
            if floor != stretch or stretch == 0:
                encodings[stretch] = floors.encodings[floor]
            grip[stretch] = self._share(floor, min(belief.limit, motors))
            if self.is_suspect(stretch):
                findings.append(f"{floors.names[stretch]} slid at {belief.limit:.2f} m/s²")
        if motors < _NOTABLE * floors.assured[floors.best]:
            findings.append(f"load or wear leaves {motors:.2f} m/s² of braking")
        context = replace(context, encodings=encodings, grip=grip)

        floor, shown, reach = self._good_news()
        if floor and len(encodings) < MAX_STRETCHES:
            context = self._with_shown(context, floor, min(shown, motors), reach)
            findings.append(f"the ground here held {shown:.2f} m/s²")
        belief = self.beliefs[self.underfoot]
        context.response = Response(
            self._friction(belief),
            self.motors.load(),
            self.motors.brake_share(),
            not self._is_tried(belief),
            "; ".join(findings),
        )
        return context

    def is_suspect(self, stretch: int) -> bool:
        return self.beliefs[stretch].limit < _NOTABLE * self._floors.assured[stretch]

    def _good_news(self) -> tuple[int, float, float]:
        """A better floor that the ground underfoot has held like, or 0; its force and reach."""
        floors, belief = self._floors, self.beliefs[self.underfoot]
        # It takes two manoeuvres to overrule the camera, and one to lift a suspicion.
        overrules = not (self.is_blind or self.is_suspect(self.underfoot))
        shown, reach = belief.shown(self.odometer, self._trust, 2 if overrules else 1)
        if not (self.is_blind or overrules):
            shown = min(shown, floors.assured[self.underfoot])
        if not self.underfoot or shown <= belief.lasting:
            return 0, shown, reach
        floor = floors.nearest(shown)
        is_better = _NOTABLE * min(shown, floors.assured[floor]) > belief.lasting
        return floor if is_better else 0, shown, reach

    def _is_tried(self, belief: Belief) -> bool:
        if not belief.latest or self._confidence(belief) < 0.5:
            return False
        effort, floors = belief.latest[0], self._floors
        return effort.is_limit or effort.force >= _NOTABLE * floors.assured[floors.best]

    def _stretch_named(self, name: str) -> int:
        names = self._floors.names[1:]
        if name and name not in names:
            raise InputError(f"the bundle has no floor '{name}', only {', '.join(names)}")
        return 1 + names.index(name) if name else self._floors.worst

    def _share(self, floor: int, braking: float) -> float:
        return min(max(braking / self._floors.assured[floor], _LEAST_GRIP), 1.0)

    def _with_shown(self, context: Context, floor: int, braking: float, reach: float) -> Context:
        """Ground like that underfoot becomes a stretch of its own, as far as `reach` metres."""
        if self.is_blind:
            corner = -_BLIND_CELLS * _BLIND_CELL_SIZE / 2.0
            cells = np.full((_BLIND_CELLS, _BLIND_CELLS), self._told, np.uint8)
            context = replace(
                context, grid_pose=(corner, corner, 0.0), cell_size=_BLIND_CELL_SIZE, cells=cells
            )
        distances = cell_distances(context, invert(context.grid_pose), np.s_[:, :])
        is_shown = (distances < reach) & (context.cells == self.underfoot)
        return replace(
            context,
            cells=np.where(is_shown, np.uint8(len(context.encodings)), context.cells),
            encodings=np.vstack([context.encodings, self._floors.encodings[floor]]),
            familiar=np.append(context.familiar, context.familiar[self.underfoot]),
            grip=np.append(context.grip, self._share(floor, braking)),
        )

    def _confidence(self, belief: Belief) -> float:
        driven = self.odometer - belief.latest[1] if belief.latest else math.inf
        return max(1.0 - driven / max(self._trust, 1.0), 0.0)

    def _friction(self, belief: Belief) -> Triple:
        """Cruising shows nothing, and the bounds widen with each metre since the last effort."""
        confidence = self._confidence(belief)
        if not (belief.latest and confidence):
            return 0.0, math.nan, math.inf
        effort = belief.latest[0]
        least = confidence * effort.least / GRAVITY
        if not effort.is_limit:
            return least, math.nan, math.inf
        return least, effort.force / GRAVITY, effort.most / GRAVITY / confidence
