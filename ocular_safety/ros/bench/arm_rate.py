"""Sends an arm's node commands and joint states at 1 kHz over DDS, and times its answers."""

import time
from collections import Counter
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.bench_rows import Row, timed_row
from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.records.joints import JointState
from ocular_safety.records.sensors import Command
from ocular_safety.resources import resource
from ocular_safety.ros.bench.camera import CAMERA
from ocular_safety.ros.bench.usage import measured
from ocular_safety.ros.simulation import simulation
from ocular_safety.simulation.arm.scenes import simulated_arm, table
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.component import Component
from ocular_safety.stack.nodes import REDUCER
from ocular_safety.stack.ports import STATUS

_RATE = 1000  # Hz
_OVERRIDES = {
    "use_sim_time": False,
    "bundle": "",
    "cmd_vel_out_type": "JointJog",
}


class _Driver(Component):
    """An arm that follows at once, and is sent forwards and back by turns."""

    period = 1.0 / _RATE

    def __init__(self) -> None:
        self._parameters = parameters = simulated_arm("panda", _OVERRIDES)
        self._ports, scene = ArmPorts(parameters), table(parameters, 0)
        self._position = np.array(scene.goal)
        self._velocity: Floats = np.zeros(len(scene.start))
        self.counts = Counter[str]()
        self.nanoseconds: list[float] = []
        self.is_ready, self._sent_at, self._wanted = False, list[float](), self._velocity
        ports = self._ports
        super().__init__(
            [
                (ports.command_out, self._on_output),
                (STATUS, self._on_status),
                *((port, self._on_view) for port in ports.reduced.values()),
            ],
            [ports.command_in, ports.joint_states],
        )

    def tick(self, now: float) -> None:
        ports, joints = self._ports, self._parameters.robot.joints
        self._position = self._position + self._velocity / _RATE
        self.send(
            ports.joint_states, JointState(now, joints, self._position, self._velocity, np.zeros(0))
        )
        self._wanted = np.eye(len(joints))[1] * (0.5 if now % 1.0 < 0.7 else -0.3)
        self._sent_at.append(now)
        self.send(ports.command_in, ports.command(now, self._wanted))
        self.counts["sent"] += 1

    def _on_status(self, now: float, status: Any) -> None:
        self.is_ready = status.decision.mode != "fault"
        self.counts["faults"] += not self.is_ready

    def _on_view(self, now: float, view: Any) -> None:
        self.counts["clouds"] += 1

    def _on_output(self, now: float, command: Command) -> None:
        """The node stamps an answer on taking a command, which is the newest sent before then."""
        self._velocity = command.velocity
        if taken := [stamp for stamp in self._sent_at if stamp <= command.stamp]:
            del self._sent_at[: len(taken)]
            self.counts["answered"] += 1
            self.counts["corrected"] += not np.array_equal(command.velocity, self._wanted)
            self.nanoseconds.append((now - taken[-1]) * 1e9)


def arm_rate(points: int, seconds: float) -> Row:
    """`size` is the number of points in each of 30 clouds a second."""
    driver = _Driver()
    counts, times = driver.counts, driver.nanoseconds
    with simulation(driver, resource("config/panda.yaml"), "bench", _OVERRIDES) as live:
        for name in (FILTER_NODE, REDUCER):
            live.processes.start(name)
        live.processes.start("camera", **CAMERA, points=points)
        live.wait_for(lambda: driver.is_ready and len(times) > _RATE // 2 and counts["clouds"] > 0)
        counts.clear()
        times.clear()
        with measured(live.processes.running[FILTER_NODE].pid) as usage:
            live.wait_until(time.monotonic() + seconds)
    return {
        **timed_row("arm_round_trip", points, times),
        **usage,
        "max_us": max(times) / 1e3,
        "faults": counts["faults"],
        "clouds_hz": counts["clouds"] / seconds,
        "sent_hz": counts["sent"] / seconds,
        "answered_share": counts["answered"] / counts["sent"],
        "corrected_share": counts["corrected"] / counts["answered"],
    }
