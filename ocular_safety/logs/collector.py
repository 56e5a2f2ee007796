"""Gathers a robot's traffic into a `Log`, from a bag or in lockstep."""

import array
import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.context.ground import TILE
from ocular_safety.context.tracker import ContextTracker
from ocular_safety.logs.log import Log
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.knowledge import Context
from ocular_safety.records.sensors import Command, Imu, Odometry, Scan
from ocular_safety.sensing.frames import Frames
from ocular_safety.stack.camera_node import CameraNode
from ocular_safety.stack.component import Component, Handler, Port
from ocular_safety.stack.ports import Ports

# These bound the memory that a long log takes.
_SCAN_INTERVAL, _MOST_BEAMS = 0.08, 500  # s
_SIGHT_INTERVAL = 0.25  # s


class LogCollector(Component):
    """Listens to the topics that the parameters name. With `labels`, it follows the camera too."""

    def __init__(self, parameters: Parameters, labels: Sequence[int] = ()) -> None:
        ports = Ports(parameters)
        self._labels = tuple(labels) if ports.image.topic else ()
        self.frames = Frames(parameters.base_frame_id)
        self._rows: dict[str, array.array[float]] = defaultdict(lambda: array.array("d"))
        self._frame_of: dict[str, str] = {}
        self._scans: list[Scan] = []
        self._sights: list[Context] = []
        self._latest: Context | None = None
        self._is_driven = False
        lidars = [
            ports.sources[name]
            for name, source in parameters.sources.items()
            if source.type == "scan"
        ]
        inputs: list[tuple[Port, Handler]] = [
            (ports.tf_static, lambda now, transforms: self.frames.update(transforms)),
            (ports.command_out, self._on_command),
            (ports.odometry, self._on_wheels),
            (ports.imu, self._on_imu),
            (ports.reference, self._on_reference),
            *((port, self._on_scan) for port in lidars[:1]),
        ]
        if self._labels:
            tracker = ContextTracker(parameters, self._labels, self._footprints, "")
            camera = CameraNode(parameters, tracker)
            camera.send = self._on_sight
            inputs += camera.inputs
        super().__init__(inputs, [])

    def log(self, name: str, floor: str = "") -> Log:
        """All that was heard so far. `floor` names the floor that it was on."""
        log = Log(name, self._table("commands", 4), self._table("wheels", 4))
        log.floors = [(-math.inf, floor)] if floor else []
        log.sights, log.labels = sorted(self._sights, key=lambda sight: sight.stamp), self._labels
        # An IMU that is turned another way fails its anchoring, so this guess does no harm.
        mount = self._mount("IMU", "taken to be the base's", log)
        log.imu = _imu_at_base(self._table("imu", 7), np.eye(4) if mount is None else mount)
        if (mount := self._mount("reference odometry", "left out", log)) is not None:
            log.reference = _poses_of_base(self._table("reference", 4), mount)
        if (mount := self._mount("lidar", "left out", log)) is not None:
            log.scans, log.lidar_mount = sorted(self._scans, key=lambda scan: scan.stamp), mount
        return log

    def _table(self, sensor: str, columns: int) -> Floats:
        return in_order(np.array(self._rows[sensor]).reshape(-1, columns))

    def _mount(self, sensor: str, otherwise: str, log: Log) -> Floats | None:
        frame = self._frame_of.get(sensor) or self.frames.base
        if (mount := self.frames.mount(frame)) is None:
            log.notes.append(f"TF lacks the {sensor}'s frame '{frame}', which is {otherwise}")
        return mount

    def _on_command(self, now: float, command: Command) -> None:
        velocity = command.velocity.tolist()
        self._rows["commands"].extend((command.stamp or now, *velocity))
        # The last view before a zero shows the ground that the stop will cross.
        if self._is_driven and not any(velocity) and self._latest:
            self._sights.append(self._latest)
            self._latest = None
        self._is_driven = any(velocity)

    def _on_wheels(self, now: float, odometry: Odometry) -> None:
        self._rows["wheels"].extend((odometry.stamp, *odometry.velocity))

    def _on_imu(self, now: float, imu: Imu) -> None:
        self._rows["imu"].extend((imu.stamp, *imu.acceleration, *imu.angular_velocity))
        self._frame_of["IMU"] = imu.frame

    def _on_reference(self, now: float, odometry: Odometry) -> None:
        self._rows["reference"].extend((odometry.stamp, *odometry.pose))
        self._frame_of["reference odometry"] = odometry.frame

    def _on_scan(self, now: float, scan: Scan) -> None:
        if self._scans and abs(scan.stamp - self._scans[-1].stamp) < _SCAN_INTERVAL:
            return
        stride = 1 + len(scan.ranges) // _MOST_BEAMS
        thinned = dataclasses.replace(
            scan,
            ranges=scan.ranges[::stride].copy(),
            angle_increment=stride * scan.angle_increment,
            time_increment=stride * scan.time_increment,
        )
        self._scans.append(thinned)
        self._frame_of["lidar"] = scan.frame

    def _on_sight(self, port: Port, sight: Context) -> None:
        self._latest = sight
        if not self._sights or abs(sight.stamp - self._sights[-1].stamp) >= _SIGHT_INTERVAL:
            self._sights.append(sight)
            self._latest = None

    def _footprints(self, footprints: dict[int, Floats]) -> tuple[Floats, Flags]:
        """Stands in for the encoder until there is one: a footprint is its own encoding."""
        channels = 1 + len(self._labels)
        encodings = np.zeros((channels, channels * TILE * TILE), np.float32)
        for channel, footprint in footprints.items():
            encodings[channel] = footprint.ravel()
        return encodings, encodings.any(axis=1) & (np.arange(channels) > 0)


def in_order(rows: Floats) -> Floats:
    """The finite rows by rising time, with the last of those that share a time."""
    latest_first = rows[np.isfinite(rows).all(axis=1)][::-1]
    return np.asarray(latest_first[np.unique(latest_first[:, 0], return_index=True)[1]])


def _imu_at_base(rows: Floats, mount: Floats) -> Floats:
    if len(rows) < 2:
        return np.zeros((0, 4))
    times, rotation, (x, y) = rows[:, 0], mount[:3, :3], mount[:2, 3]
    ahead, left, turn = (
        rows[:, 1:4] @ rotation[0],
        rows[:, 1:4] @ rotation[1],
        rows[:, 4:] @ rotation[2],
    )
    # A sensor off the base's origin also feels the turning.
    spin_up = np.gradient(turn, times)
    return np.column_stack(
        [times, ahead + turn**2 * x + spin_up * y, left + turn**2 * y - spin_up * x, turn]
    )


def _poses_of_base(rows: Floats, mount: Floats) -> Floats:
    yaw = rows[:, 3] - math.atan2(mount[1, 0], mount[0, 0])
    position = rows[:, 1] + 1j * rows[:, 2] - complex(*mount[:2, 3]) * np.exp(1j * yaw)
    return np.column_stack([rows[:, 0], position.real, position.imag, yaw])
