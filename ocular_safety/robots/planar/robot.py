"""Differential and omnidirectional robots, behind the `Robot` interface."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import BrakingTable, Motion
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.kind import Linearisation
from ocular_safety.robots.planar import envelope, flight, limits, poses, rows
from ocular_safety.robots.planar.layout import ROWS, SOURCE, STATE
from ocular_safety.robots.planar.shape import fill_shape


class PlanarRobot:
    """See `Robot` for the methods. Sensing writes obstacles and views into `sources`."""

    axes = 3

    def __init__(self, parameters: Parameters) -> None:
        self.states = np.zeros(1, STATE)
        self.sources = np.zeros(len(parameters.sources), SOURCE)
        self.linearisation = Linearisation.empty(ROWS, rows.VARIABLES)
        self.doubt = 0
        self._motion = Motion(0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
        state = self.states[0]
        fill_shape(state["shape"], np.array(parameters.robot.footprint))
        state["is_omni"] = parameters.robot.kind == "omni"
        state["max_velocity"] = parameters.robot.max_velocity
        state["weakest"] = math.inf
        for name in ("margin", "max_steering", "cornering_share", "creep_speed", "command_timeout"):
            state[name] = getattr(parameters, name)

    def use_table(self, table: BrakingTable, context: Context | None, position: Triple) -> None:
        state = self.states[0]
        floor = state["floor"]
        stretches, speeds, _ = table.braking.shape
        # A differential robot that slides sideways is slowed by the same floor.
        axes = [0, 1, 2] if state["is_omni"] else [0, 0, 2]
        floor["unseen"], floor["speed_count"] = stretches - 1, speeds
        floor["speeds"][:speeds] = table.speeds[:, axes]
        for name in ("braking", "lag", "drift", "doubt"):
            floor[name][:stretches, :speeds] = getattr(table, name)[..., axes]
        floor["grid_size"], floor["cell_size"] = 0, 1.0
        if context is not None:
            size = len(context.cells)
            x, y, yaw = poses.compose(position, context.grid_pose)
            floor["grid_size"], floor["cell_size"] = size, context.cell_size
            floor["grid"] = x, y, math.cos(yaw), math.sin(yaw)
            floor["cells"][:size, :size] = context.cells

    @property
    def lag(self) -> float:
        """From a command to the response, as the last `begin` took it, s."""
        return float(self.states[0]["lag"])

    def braking_at(self, motion: Motion) -> Triple:
        return flight.braking_at(self.states, motion.position, motion.velocity)

    def begin(self, now: float, motion: Motion, hold: float) -> None:
        self._motion = motion
        flight.begin(
            self.states, self.sources, now, hold, motion.stamp, motion.position, motion.velocity
        )

    def limit(self, command: Floats) -> tuple[Floats, str]:
        limited = np.empty(3)
        return limited, limits.CAUSES[limits.limit(self.states, command, limited)]

    def is_permitted(self, candidate: Floats, command: Floats) -> bool:
        return limits.is_permitted(self.states, candidate, command)

    def obstruction(self, candidate: Floats, last_resort: bool) -> str:
        verdict, self.doubt = envelope.check(self.states, self.sources, candidate, last_resort)
        return envelope.CAUSES[verdict]

    def linearise(self, candidate: Floats, may_steer: bool) -> bool:
        problem = self.linearisation
        return rows.linearise(
            self.states, candidate, may_steer, problem.gradients, problem.low, problem.high
        )

    def corrected(self, candidate: Floats, correction: Floats) -> Floats:
        output, problem = np.empty(3), self.linearisation
        rows.correct(self.states, candidate, correction, problem.low, problem.high, output)
        return output

    def ramp(self, command: Floats) -> Floats:
        output = np.empty(3)
        limits.ramp(self.states, command, output)
        return output

    def record(self, now: float, output: Floats) -> None:
        flight.record(self.states, now, output)

    def forget(self) -> None:
        self.states[0]["sent_count"] = 0

    def stop_paths(self, candidate: Floats) -> list[Floats]:
        envelope.trace(self.states, candidate)
        state, motion = self.states[0], self._motion
        present = poses.advance(motion.position, motion.velocity, state["now"] - motion.stamp)
        paths = []
        for path in state["paths"][: state["path_count"]]:
            on_it = path["poses"][: path["count"]]
            yaw = np.arctan2(on_it["sin"], on_it["cos"])
            seen = poses.place(
                poses.invert(present), np.column_stack([on_it["x"], on_it["y"], yaw])
            )
            seen = np.vstack([np.zeros(3), seen])
            seen[:, 2] = np.unwrap(seen[:, 2])
            paths.append(seen)
        return paths
