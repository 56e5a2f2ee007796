"""Picks each manoeuvre where the calibration knows least.

It goes by counts alone, never by how a stop turned out, so the stops stay exchangeable.
"""

import math

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.planning.drive import tally as kinds
from ocular_safety.planning.drive.draws import SWERVES, Draws
from ocular_safety.planning.drive.headings import Headings
from ocular_safety.planning.drive.manoeuvres import SPARE, STEADY, Manoeuvre, Outcome, roomiest_turn
from ocular_safety.planning.drive.measuring import measure
from ocular_safety.planning.drive.room import LOST, Room
from ocular_safety.planning.drive.tally import Cell, Tally
from ocular_safety.records.sensors import Triple

_DRAWS = 6  # for each cell
_ROOM_WORTH = 0.3  # of a cell's count, for the room to reach top speed next
_TIME_WORTH = 0.05  # of a cell's count, for each second of a longer hold
_HEADING_WORTH = 0.6  # of a cell's count, for a line that has no stops yet
_LEAD = 0.35  # of a cell's count, by which the fastest stops may go ahead while they fit
_LAGS = -0.05, 0.1  # of a cell's count, by which they are behind at a haste of 0 and of 1
_NEW_SPEED = 0.3  # of its count, by which a cell is behind before it gives up a speed
_LEAST_TURNED = 0.4  # of what a skidding robot is asked to
_FIRST_SPEED, _GROWTH = 0.6, 2.0  # m/s; `robot.braking` is tried before it is trusted
_OVERRUN = 0.05  # m
_MOST_MISSES = 10  # draws of speeds, in a row, of which none fitted
_MOST_ON_THE_SPOT = 20  # turns and needless spins in a row
_PATIENCE = 3  # manoeuvres cut short in a row
_NO_ROOM = "no manoeuvre fits between the area's edges and the obstacles"


class Survey:
    """It varies the heading from stop to stop, unless it `keeps_line`: the area's length."""

    def __init__(
        self,
        parameters: Parameters,
        tally: Tally,
        random: np.random.Generator,
        keeps_line: bool = False,
    ) -> None:
        self._robot, self._tally, self._draws = parameters.robot, tally, Draws(parameters, random)
        self._cuts = {1.0: 0, -1.0: 0}  # in a row, by direction
        self._may_turn = self._robot.kind != "ackermann"
        self._has_turned, self._keeps_line = False, keeps_line
        self._may_swerve = self._may_turn and not keeps_line
        self._headings = Headings(max(self._robot.max_velocity[:2]))
        self._allowed, self._side, self._misses = _FIRST_SPEED, 0.0, 0
        self._on_the_spot = 0

    def choose(self, room: Room, pose: Triple) -> Manoeuvre:
        # The filter allows only a creep where no sensor looks, and so tells whether any does.
        may_reverse = self._cuts[-1.0] < _PATIENCE or not self._may_turn
        directions = [1.0, -1.0] if may_reverse else [1.0]
        side, haste = self._wanted_side(), self._haste()
        swerves = [-SWERVES[0], SWERVES[0]] if self._may_swerve else [0.0]
        bearings = side + np.add.outer(np.arccos(directions), swerves).ravel()
        top = Manoeuvre((np.array([self._robot.max_velocity[0], 0.0, 0.0]),))
        needed = top.run(self._robot) + 1.2 * room.stop_length(top.velocities[0])
        best, best_cost = None, math.inf
        for cell in sorted(self._tally.wanted, key=self._share):
            if self._share(cell) - haste * _ROOM_WORTH >= best_cost:
                break
            options = []
            for manoeuvre, end in self._fitting(room, pose, cell, directions):
                left = min(room.free_lengths(end, bearings, SPARE).max() / needed, 1.0)
                cost = self._share(cell) - haste * _ROOM_WORTH * left**2
                cost += _TIME_WORTH * (manoeuvre.hold - STEADY)
                crowding = self._headings.crowding(manoeuvre.velocities[-1], end[2])
                options.append((cost + _HEADING_WORTH * crowding, cost, manoeuvre))
            # Crowding picks only within a cell, or the fastest, with their few lines, would lose.
            _, cost, chosen = min(options, key=lambda each: each[0], default=(0.0, math.inf, None))
            if cost < best_cost:
                best, best_cost = chosen, cost
        if self._may_turn and not self._has_turned:
            turn, length = roomiest_turn(room, pose, side, may_reverse)
            free = room.free_lengths(pose, bearings, SPARE).max()
            is_cramped = haste == 1.0 and free < (0.7 if may_reverse else 0.3) * min(length, needed)
            if turn and (best is None or is_cramped or self._cuts[1.0] >= _PATIENCE):
                best = turn
        self._misses = 0 if best else self._misses + 1
        if self._misses > _MOST_MISSES or self._on_the_spot > _MOST_ON_THE_SPOT:
            raise InputError(LOST if room.is_mostly_doubt else _NO_ROOM)
        return best or self.choose(room, pose)

    def learn(self, room: Room, outcome: Outcome) -> None:
        velocities = outcome.manoeuvre.velocities
        self._has_turned = not velocities
        if velocities and velocities[0][:2].any():
            self._on_the_spot = 0
        elif self._lag([cell for cell in self._tally.wanted if cell.kind == kinds.SPIN]) <= 0.0:
            self._on_the_spot += 1
        if velocities and velocities[0][0]:
            direction = math.copysign(1.0, velocities[0][0])
            self._cuts[direction] = 0 if outcome.is_complete else self._cuts[direction] + 1
        if not outcome.is_complete or not velocities[-1][:2].any():
            return
        self._allowed = max(self._allowed, _GROWTH * math.hypot(*velocities[-1][:2]))
        if outcome.fixes and not self._keeps_line:
            self._headings.add(velocities[-1], outcome.fixes[-1][3])
        stop = measure(outcome)
        if stop and stop.length > room.stop_length(velocities[-1]) + _OVERRUN:
            raise InputError(
                f"the robot, going {stop}, which is more than robot.braking and robot.latency "
                "allow: find them with --identify"
            )

    def _fitting(
        self, room: Room, pose: Triple, cell: Cell, directions: list[float]
    ) -> list[tuple[Manoeuvre, Triple]]:
        """Draws that fit, and where they end. A cell that is behind is less particular."""
        lag = math.inf if self._keeps_line or self._misses else self._lag([cell])
        speed = self._draws.speed(cell, self._tally.counts[cell], anew=lag >= _NEW_SPEED)
        plain = [self._draws.manoeuvre(cell, speed, directions) for _ in range(_DRAWS)]

        def fitting(drawn: list[Manoeuvre]) -> list[tuple[Manoeuvre, Triple]]:
            return [(each, end) for each in drawn if (end := self._end(room, pose, each))]

        if not self._may_swerve or cell.kind == kinds.SPIN:
            return fitting(plain)
        swerved = fitting([self._draws.swerved(each, pose[2]) for each in plain])
        return fitting(plain) if lag >= 0.0 and not swerved else swerved

    def _is_fastest(self, cell: Cell) -> bool:
        return cell.kind in kinds.STOPS and cell.most in self._robot.max_velocity[:2]

    def _share(self, cell: Cell) -> float:
        return self._tally.share(cell) - _LEAD * (self._is_fastest(cell) and not self._keeps_line)

    def _haste(self) -> float:
        """From 0 while the fastest stops keep up, to 1 when room for them matters most."""
        if self._keeps_line:
            return 1.0
        fastest = [cell for cell in self._tally.wanted if self._is_fastest(cell)]
        return float(np.interp(self._lag(fastest), _LAGS, (0.0, 1.0)))

    def _lag(self, cells: list[Cell]) -> float:
        """How far they are behind all stops, as a share of a cell's count."""
        stops = [cell for cell in self._tally.wanted if cell.kind in kinds.STOPS]
        usual, own = (np.mean([*map(self._tally.share, each)]) for each in (stops, cells))
        return float(usual - own)

    def _wanted_side(self) -> float:
        """The bearing that should have the most room: ahead, or for an omni robot at times left."""
        if self._robot.kind == "omni":
            ahead, left = (
                min(self._tally.share(cell) for cell in self._tally.wanted if cell.kind == kind)
                for kind in (kinds.STRAIGHT, kinds.SIDEWAYS)
            )
            if abs(ahead - left) >= _ROOM_WORTH:
                self._side = math.pi / 2.0 if left < ahead else 0.0
        return self._side

    def _end(self, room: Room, pose: Triple, manoeuvre: Manoeuvre) -> Triple | None:
        first = manoeuvre.velocities[0]
        if math.hypot(*first[:2]) > max(self._allowed, 1.5 * max(self._robot.deadband[:2])):
            return None
        if first[:2].any():
            run = manoeuvre.run(self._robot)
            if manoeuvre.heading is None:
                return room.end_of(pose, first, run, SPARE)
            x, y, yaw = pose
            least = (x, y, yaw + _LEAST_TURNED * (manoeuvre.heading - yaw))
            end = room.end_of(least, first * (1.0, 1.0, _LEAST_TURNED), run, SPARE)
            return end and room.end_of((x, y, manoeuvre.heading), first, run, SPARE)
        if self._has_turned:  # it would undo that turn
            return None
        seconds = manoeuvre.ramp(self._robot) / 2.0 + manoeuvre.hold
        return pose[0], pose[1], pose[2] + first[2] * seconds
