"""Puts a rival between the driver and the robot, on the scans that the filter gets."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.evaluation.rivals.cbf import Cbf
from ocular_safety.evaluation.rivals.monitor import Monitor
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.sensors import Command, Odometry, Scan
from ocular_safety.robots.planar.poses import advance, invert, place
from ocular_safety.simulation.sensors import MOUNTS
from ocular_safety.simulation.simulator import localiser
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports

Rival = Monitor | Cbf


def scan_points(scan: Scan) -> Floats:
    """In the base frame. A beam out of range counts as free."""
    beams = np.flatnonzero((scan.ranges >= scan.range_min) & (scan.ranges <= scan.range_max))
    angles = scan.angle_min + scan.angle_increment * beams
    mount = next(mount for mount in MOUNTS if mount.child == scan.frame)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    points: Floats = scan.ranges[beams, None] * rays + mount.translation[:2]
    return points


class RivalNode(Component):
    """It moves the points to the present by the localiser's velocity, which no skid fools."""

    def __init__(self, parameters: Parameters, rival: Rival | None) -> None:
        """With no rival, commands pass unchanged."""
        ports, self._rival = Ports(parameters), rival
        self._output, self._footprint = ports.command_out, np.array(parameters.robot.footprint)
        self._top = np.array(parameters.robot.max_velocity)
        self._points: Floats = np.zeros((0, 2))
        self._scanned_at, self._velocity = 0.0, (0.0, 0.0, 0.0)
        super().__init__([(ports.command_in, self._on_command)], [self._output])
        if rival:
            self.inputs.append((localiser(ports), self._on_odometry))
            self.inputs += [(port, self._on_scan) for port in ports.sources.values()]

    def _on_scan(self, now: float, scan: Scan) -> None:
        self._points, self._scanned_at = scan_points(scan), scan.stamp

    def _on_odometry(self, now: float, odometry: Odometry) -> None:
        self._velocity = odometry.velocity

    def _on_command(self, now: float, command: Command) -> None:
        velocity = command.velocity
        if self._rival:
            moved = advance((0.0, 0.0, 0.0), self._velocity, now - self._scanned_at)
            points = place(invert(moved), self._points)
            velocity = self._rival.answer(velocity, points, self._footprint)
        self.send(self._output, Command(now, np.clip(velocity, -self._top, self._top)))
