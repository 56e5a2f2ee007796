"""An arm, behind the `Robot` interface."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import bind
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.joints import JointMotion
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import BrakingTable
from ocular_safety.robots.arm import envelope, limits, rows, stopping
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.robots.arm.layout import (
    BLOCK,
    CAUSES,
    EVERY_POINT,
    MAX_BLOCKS,
    ROWS,
    SOURCE,
    STATE,
)
from ocular_safety.robots.arm.stops import strays
from ocular_safety.robots.kind import Linearisation

_EVERYWHERE = (-math.inf,) * 3 + (math.inf,) * 3
_SPACING = 0.03  # m between the points of the lattice, unless it would have too many
_NEVER = -(2**62)  # as a block's period
_ATTEMPTS = 4
_LAST_RESORT = 0.5  # of the margins


class Arm:
    """See `Robot` for the methods. Sensing writes into `sources` and the state's `sight`."""

    def __init__(self, parameters: ArmParameters) -> None:
        self.axes, self.body = len(parameters.robot.joints), body_of(parameters)
        self.states = np.zeros(1, STATE)
        self.states["chain"] = self.body.chains
        self.sources = np.zeros(len(parameters.sources), SOURCE)
        self.linearisation = Linearisation.empty(ROWS, 1 + self.axes)
        self.linearisation.feasible = np.zeros(1 + self.axes)
        self.doubt = 0
        self.configure(parameters, is_docking=False)

    def bind_kernels(self) -> None:
        """Before the first decision. An arm that only senses, as the reducer's does, needs none."""
        states, problem, vector = self.states, self.linearisation, np.zeros(self.axes)
        arrays = problem.gradients, problem.low, problem.high, problem.feasible
        self._begin = bind(stopping.begin, states, like=(0.0, 0.0, 0.0, np.zeros((2, self.axes))))
        self._top_speed_share = bind(limits.top_speed_share, states, like=(vector,))
        self._check = bind(envelope.check, states, self.sources, like=(vector, 1.0))
        self._correct = bind(rows.correct, states, like=(vector, vector, vector))
        # These methods of `Robot` need nothing around their kernels.
        self.is_permitted = bind(limits.is_permitted, states, like=(vector, vector))
        self.linearise = bind(rows.linearise, states, *arrays, like=(vector, False))
        self.record = bind(stopping.record, states, like=(0.0, vector))

    def configure(self, parameters: ArmParameters, is_docking: bool) -> None:
        body_of(parameters)  # which checks the speeds
        state = self.states[0]
        state["top_speed"][: self.axes] = parameters.robot.max_velocity
        state["margin"] = parameters.docking_margin if is_docking else parameters.margin
        for name in ("self_margin", "joint_margin", "max_steering"):
            state[name] = getattr(parameters, name)
        state["creep"] = parameters.creep_speed
        state["reach"] = self.body.reach + max(parameters.margin, parameters.docking_margin)
        state["region"].flat = parameters.contact.region or _EVERYWHERE[::-1]
        workspace = np.reshape(parameters.workspace or _EVERYWHERE, (2, 3))
        if not np.array_equal(workspace, state["workspace"]):
            state["workspace"] = workspace
            self._lay_lattice(*workspace.clip(-self.body.reach, self.body.reach))

    def _lay_lattice(self, low: Floats, high: Floats) -> None:
        sight = self.states["sight"]
        sight["spacing"] = spacing = max(_SPACING, (high - low).max() / (BLOCK * MAX_BLOCKS))
        sight["origin"] = low + 0.5 * spacing
        sight["shape"] = np.ceil((high - low) / (BLOCK * spacing)).clip(1, MAX_BLOCKS)
        self._forget_sight()

    def _forget_sight(self) -> None:
        sight = self.states["sight"]
        sight["unseen"] = sight["stale"] = EVERY_POINT
        sight["periods"] = _NEVER

    def use_table(self, table: BrakingTable, context: Context | None, position: object) -> None:
        """Takes one lag, and one braking a joint, that cover the table at every speed."""
        state, stretch = self.states[0], len(table.braking) - 1
        if context is not None and context.cells.size:
            stretch = min(int(context.cells.flat[0]), stretch)
        top_speed = state["top_speed"][: self.axes]
        is_used = np.vstack([np.zeros(self.axes), table.speeds[:-1]]) < top_speed
        lags, speeds = table.lag[stretch], np.minimum(table.speeds, top_speed)
        state["lag"] = lag = lags[is_used].max()
        inverse = 1.0 / table.braking[stretch] - 2.0 * (lag - lags) / speeds
        least_inverse = 1.0 / table.braking[stretch].max(axis=0)
        state["braking"][: self.axes] = 1.0 / np.maximum(
            np.where(is_used, inverse, 0.0).max(axis=0), least_inverse
        )
        fastest = np.where(np.isfinite(table.speeds[-1]), table.speeds[-1], top_speed)
        state["stray"][: self.axes] = strays(table.drift[stretch, -1], fastest)
        state["stray_speed"][: self.axes] = fastest
        self.doubt = int(table.doubt[stretch][is_used].max())

    def begin(self, now: float, motion: JointMotion, hold: float) -> None:
        self._begin(now, hold, motion.stamp, motion.values)

    def zone(self, command: Floats) -> tuple[float, str]:
        return 1.0, ""

    def limit(self, command: Floats, scale: float) -> tuple[Floats, str]:
        share = self._top_speed_share(command)
        return (command.copy(), "") if share == 1.0 else (share * command, "top speed")

    def obstruction(self, candidate: Floats, last_resort: bool) -> str:
        share = _LAST_RESORT if last_resort else 1.0
        return CAUSES[self._check(candidate, share)]

    def corrected(self, candidate: Floats, correction: Floats) -> Floats:
        output = np.empty(self.axes)
        is_setting_off = self._correct(candidate, correction, output)
        # The rows are a guess at what binds. If the gate refused this, its ramp would hold the arm
        # at rest for good.
        for _ in range(_ATTEMPTS * is_setting_off):
            if not self.obstruction(output, last_resort=False):
                break
            rows.back_off(self.states, output)
        return output

    def ramp(self, command: Floats) -> Floats:
        output = np.empty(self.axes)
        limits.ramp(self.states, command, output)
        return output

    def forget(self) -> None:
        self.states["sent_count"] = self.sources["count"] = self.sources["cluster_count"] = 0
        self._forget_sight()

    def stop_paths(self, candidate: Floats) -> list[Floats]:
        """To the two corners of the box that holds the stop."""
        stopping.trace(self.states, candidate)
        span = self.states[0]["span"]
        return [np.outer([0.0, 1.0], span[end][: self.axes]) for end in ("least", "most")]
