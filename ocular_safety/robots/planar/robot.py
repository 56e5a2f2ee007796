"""Differential and omnidirectional robots, behind the `Robot` interface."""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import bind
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.motion import BrakingTable, Motion
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.kind import Linearisation
from ocular_safety.robots.planar import envelope, flight, limits, poses, rows
from ocular_safety.robots.planar.layout import ROWS, SOURCE, STATE
from ocular_safety.robots.planar.settings import write_settings, zone_structs
from ocular_safety.robots.planar.shape import fill_shape
from ocular_safety.robots.planar.zones import strictest_zone


class PlanarRobot:
    """See `Robot` for the methods. Sensing writes obstacles and views into `sources`."""

    axes = 3

    def __init__(self, parameters: Parameters) -> None:
        self.states = np.zeros(1, STATE)
        self.sources = np.zeros(len(parameters.sources), SOURCE)
        self.linearisation = Linearisation.empty(ROWS, rows.VARIABLES)
        self.doubt = 0
        self._motion = Motion(0.0, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
        self._parameters, self._is_docking = parameters, False
        self.reshape(np.array(parameters.robot.footprint))
        self.configure(parameters, is_docking=False)
        self.forget()
        self._bind_kernels()

    def _bind_kernels(self) -> None:
        states, sources, problem = self.states, self.sources, self.linearisation
        triple, vector = (0.0, 0.0, 0.0), np.zeros(3)
        motion, bounds = (0.0, triple, triple, triple, (0.0, 0.0)), (problem.low, problem.high)
        self._braking_at = bind(flight.braking_at, states, like=(triple, triple))
        self._begin = bind(flight.begin, states, sources, like=(0.0, 0.0, *motion))
        self._limit = bind(limits.limit, states, like=(vector, 0.0, vector))
        self._check = bind(envelope.check, states, sources, like=(vector, False))
        self._correct = bind(rows.correct, states, *bounds, like=(vector, vector, vector))
        # These methods of `Robot` need nothing around their kernels.
        self.is_permitted = bind(limits.is_permitted, states, like=(vector, vector))
        self.linearise = bind(
            rows.linearise, states, sources, problem.gradients, *bounds, like=(vector, False)
        )
        self.record = bind(flight.record, states, like=(0.0, vector))

    def configure(self, parameters: Parameters, is_docking: bool) -> None:
        previous, self._parameters, self._is_docking = self._parameters, parameters, is_docking
        is_same = parameters.robot.footprint == previous.robot.footprint
        self.reshape(self.footprint if is_same else np.array(parameters.robot.footprint))
        self._zone_names = [name for name, zone in parameters.zones.items() if zone.enabled]
        self._zones = zone_structs([parameters.zones[name] for name in self._zone_names])

    def reshape(self, corners: Floats) -> None:
        """`corners` run counter-clockwise."""
        self.footprint = corners
        fill_shape(self.states[0]["shape"], corners)
        write_settings(self.states[0], self._parameters, self._is_docking)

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
        stretch = np.broadcast_to(table.stretch, table.braking.shape)
        floor["stretch"][:stretches, :speeds] = stretch[..., axes]
        floor["best_traction"] = table.braking[..., 0].max()
        floor["grid_size"], floor["cell_size"] = 0, 1.0
        if context is not None:
            size, cell_size = len(context.cells), context.cell_size
            x, y, yaw = poses.compose(position, context.grid_pose)
            floor["grid_size"], floor["cell_size"] = size, cell_size
            floor["grid"] = x, y, math.cos(yaw) / cell_size, math.sin(yaw) / cell_size
            floor["cells"][:size, :size] = context.cells

    @property
    def lag(self) -> float:
        """From a command to the response, as the last `begin` took it, s."""
        return float(self.states[0]["lag"])

    def obstacles(self) -> Floats:
        """The points of all sources, as rows of x, y in the motion estimator's frame."""
        return np.hstack(
            [[each[axis][: each["count"]] for axis in "xy"] for each in self.sources]
        ).T

    def braking_at(self, motion: Motion) -> Triple:
        return self._braking_at(motion.position, motion.velocity)

    def begin(self, now: float, motion: Motion, hold: float) -> None:
        self._motion = motion
        self._begin(
            now,
            hold,
            motion.stamp,
            motion.position,
            motion.velocity,
            motion.slope,
            motion.over_ground,
        )

    def zone(self, command: Floats) -> tuple[float, str]:
        if not self._zone_names:
            return 1.0, ""
        position = self._present_position()
        scale, number = strictest_zone(self.states, self.sources, self._zones, command, position)
        return scale, self._zone_names[number] if number >= 0 else ""

    def limit(self, command: Floats, scale: float) -> tuple[Floats, str]:
        limited = np.empty(3)
        return limited, limits.CAUSES[self._limit(command, scale, limited)]

    def obstruction(self, candidate: Floats, last_resort: bool) -> str:
        verdict, self.doubt = self._check(candidate, last_resort)
        return envelope.CAUSES[verdict]

    def corrected(self, candidate: Floats, correction: Floats) -> Floats:
        output = np.empty(3)
        self._correct(candidate, correction, output)
        return output

    def ramp(self, command: Floats) -> Floats:
        output = np.empty(3)
        limits.ramp(self.states, command, output)
        return output

    def forget(self) -> None:
        self.states["sent_count"], self.states["weakest"] = 0, math.inf
        self.sources["count"] = self.sources["view_count"] = 0
        self.sources["stamp"], self.sources["speckles"]["stamp"] = math.inf, -math.inf

    def stop_paths(self, candidate: Floats) -> list[Floats]:
        envelope.trace(self.states, candidate)
        state, present = self.states[0], self._present_position()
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

    def _present_position(self) -> Triple:
        motion, now = self._motion, float(self.states["now"][0])
        return poses.advance(motion.position, motion.velocity, now - motion.stamp)
