"""Stands between a simulated robot and the stack, and breaks one thing for a while."""

import dataclasses
import functools
import math
from collections import deque
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.filter.qp import CorrectionSolver
from ocular_safety.parameters.schema import FILTER_NODE, Parameters
from ocular_safety.records.sensors import Command, Imu, Odometry, Scan
from ocular_safety.robots.kind import Linearisation
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build, node_names
from ocular_safety.stack.ports import STATUS, Ports

_SENSORS = "scan", "odometry", "imu", "reference"
FAULTS = (
    *(("dead", name) for name in (*_SENSORS, "camera", "command")),
    *(("frozen", name) for name in (*_SENSORS, "camera")),
    *(("late", name) for name in (*_SENSORS, "camera", "command")),
    *(("corrupt", name) for name in (*_SENSORS, "command")),
    *(("killed", f"safety_{name}") for name in ("context", "dynamics", "calibration")),
    ("clock", "back"),
    ("clock", "ahead"),
    ("solver", "fails"),
)
_EPOCH = 1000.0  # s, so that the clock has room to jump back
_SETTLING = 0.1  # s
_JUMP = 500.0  # s


def _corrupted(record: Any, random: np.random.Generator) -> Any:
    bad = float(random.choice([math.nan, math.inf, 1e200]))
    if isinstance(record, Scan):
        changes: list[dict[str, Any]] = [
            {"ranges": np.full_like(record.ranges, math.nan)},
            {"ranges": np.where(random.random(len(record.ranges)) < 0.5, 0.0, record.ranges)},
            {"ranges": record.ranges[:0]},
            {"frame": "elsewhere"},
            {"angle_increment": math.nan},
        ]
        return dataclasses.replace(record, **changes[random.integers(len(changes))])
    if isinstance(record, Odometry):
        return dataclasses.replace(record, pose=(bad, 0.0, 0.0), velocity=(bad, 0.0, bad))
    if isinstance(record, Imu):
        return dataclasses.replace(record, angular_velocity=(0, 0, bad), acceleration=(bad, 0, 0))
    return Command(record.stamp, np.array([bad, 0.0, 0.0]))


class StarvedSolver(CorrectionSolver):
    """OSQP alone, with one iteration: how a failing solver is tried."""

    def __init__(self, problem: Linearisation) -> None:
        super().__init__(problem, max_iterations=1)

    def solve(self) -> Floats | None:
        return self.iterate()


class SabotagedStack(Component):
    """The whole stack as one component, on a clock of its own."""

    period = 0.01

    def __init__(self, parameters: Parameters, fault: tuple[str, str], seed: int) -> None:
        self._parameters, (self._kind, self._target) = parameters, fault
        self._random = np.random.default_rng([seed, 3])
        self._starts_at = self._random.uniform(1.0, 6.0)
        self.ends_at = self._starts_at + self._random.uniform(0.2, 2.0)
        self._delay, self._offset = self._random.uniform(0.1, 1.2), _EPOCH
        self._is_broken, self._held = False, deque[tuple[float, Port, Any]]()
        self._last: Any = None
        self.has_resumed = False  # drove again after the fault had cleared
        self._nodes = {name: build(name, parameters) for name in node_names(parameters)}
        self._loop = Lockstep(self._nodes.values())
        self._loop.jump_to(_EPOCH)
        ports = Ports(parameters)
        for port in (ports.command_out, STATUS):
            self._loop.listen(port, functools.partial(self._pass_out, port))
        inputs = {
            "scan": ports.sources["scan"],
            "odometry": ports.odometry,
            "imu": ports.imu,
            "reference": ports.reference,
            "camera": ports.image,
            "command": ports.command_in,
            "camera_info": ports.camera_info,
            "mounts": ports.tf_static,
        }
        self._mounts: tuple[Port, Any] = ports.tf_static, []
        handlers = [
            (port, functools.partial(self._take, name, port)) for name, port in inputs.items()
        ]
        super().__init__(list(handlers), [ports.command_out, STATUS])

    def tick(self, now: float) -> None:
        if (self._starts_at <= now < self.ends_at) != self._is_broken:
            self._is_broken = not self._is_broken
            self._switch(now)
        while self._held and self._held[0][0] <= now:
            self._loop.publish(*self._held.popleft()[1:])
        self._loop.run_until(now + self._offset)

    def _pass_out(self, port: Port, now: float, record: Any) -> None:
        if port is not STATUS and now - self._offset > self.ends_at + _SETTLING:
            self.has_resumed |= bool(record.velocity.any())
        self.send(port, record)

    def _take(self, name: str, port: Port, now: float, record: Any) -> None:
        self._loop.now = max(self._loop.now, now + self._offset)
        if name == "mounts":
            self._mounts = port, record
            self._loop.publish(port, record)
            return
        stamp, kind = record.stamp + self._offset, self._kind
        if name != self._target or not self._is_broken:
            kind = ""
            self._last = record if name == self._target else self._last
        if kind == "frozen":
            record = self._last
        elif kind == "corrupt":
            record = _corrupted(record, self._random)
        record = dataclasses.replace(record, stamp=stamp)
        if kind == "late":
            self._held.append((now + self._delay, port, record))
        elif kind != "dead":
            self._loop.publish(port, record)

    def _switch(self, now: float) -> None:
        if self._kind == "clock" and self._is_broken:
            self._offset += _JUMP if self._target == "ahead" else -_JUMP
            self._loop.jump_to(now + self._offset)
        elif self._kind == "killed" and self._is_broken:
            self._loop.remove(self._nodes[self._target])
        elif self._kind == "killed":
            self._loop.add(build(self._target, self._parameters))
            self._loop.publish(*self._mounts)
        elif self._kind == "solver":
            node = self._nodes[FILTER_NODE]
            assert isinstance(node, FilterNode)
            problem = node.filter.robot.linearisation
            node.filter.solver = (StarvedSolver if self._is_broken else CorrectionSolver)(problem)
