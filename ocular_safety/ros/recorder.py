"""Saves the traffic around each fault. A process of its own, so the filter never waits for it."""

import dataclasses
import functools
import math
import time
from pathlib import Path

from rclpy.node import Node

from ocular_safety.conversions.serialised import definition
from ocular_safety.logs.recent import WINDOW, Entry, RecentMessages
from ocular_safety.logs.recordings import Recordings
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.decisions import FilterStatus
from ocular_safety.ros.host import message_class, port_quality
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.heartbeat import BEAT_PERIOD, HEARTBEAT, Pulse
from ocular_safety.stack.ports import (
    CLOCK,
    STATUS,
    StackPorts,
    ports_of,
)

_AFTER = 2.0  # s recorded after a fault
_LEAST_INTERVAL = WINDOW - 2.0 * _AFTER  # s; a fault that waits this long is still in the window
_UNCOMMON = "ocular_safety/", "control_msgs/"
_IMAGES = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"


class Recorder(Component):
    period = BEAT_PERIOD

    def __init__(self, node: Node, parameters: StackParameters) -> None:
        ports = ports_of(parameters)
        self._commands, self._recent, self._pulse = ports.command_in, RecentMessages(), Pulse()
        self._is_healthy = self._was_commanded = False
        self._causes: dict[str, None] = {}
        self._due, self._saved_at = math.inf, -math.inf
        # Names before remapping, which are those that `replay` looks for.
        topics = {
            port: node.resolve_topic_name(port.topic, only_expand=True)
            for port in _recorded(ports, parameters.use_sim_time)
        }
        heard_as = [(port, port) for port in topics]
        if ports.hold.topic:  # the filter also obeys a hold that was latched before it started
            heard_as.append((ports.hold, dataclasses.replace(ports.hold, delivery="latched")))
        for port, heard in heard_as:
            keep, kind = functools.partial(self._keep, port), message_class(port.message)
            node.create_subscription(kind, port.topic, keep, port_quality(heard, False), raw=True)
        # Of other packages than ROS's common interfaces, which every reader of bags knows.
        kinds = {port.message for port in topics if port.message.startswith(_UNCOMMON)}
        definitions = {kind: definition(kind, message_class) for kind in kinds}
        self._recordings = Recordings(Path(parameters.recording_folder), topics, definitions)
        super().__init__([(STATUS, self._on_status), (HEARTBEAT, self._on_beat)], [])

    def tick(self, now: float) -> None:
        self._pulse.tick()
        if self._pulse.is_lost:
            self._on_fault("the filter died or hung")
        if time.monotonic() >= self._due:
            self._save()

    def close(self, now: float) -> None:
        if self._causes:
            self._save()

    def _keep(self, port: Port, data: bytes) -> None:
        self._was_commanded |= port is self._commands
        self._recent.add(Entry(time.time_ns(), port, data))

    def _on_beat(self, now: float, is_active: bool) -> None:
        self._pulse.on_beat(is_active)
        self._is_healthy &= is_active

    def _on_status(self, now: float, status: FilterStatus) -> None:
        if status.decision.mode == "fault":
            self._on_fault(status.decision.mode_cause)
        else:
            self._is_healthy = True

    def _on_fault(self, cause: str) -> None:
        """Waiting for the first data is no fault, and without a command nothing can be replayed."""
        if self._is_healthy and self._was_commanded:
            self._causes[cause] = None
            due = max(time.monotonic() + _AFTER, self._saved_at + _LEAST_INTERVAL)
            self._due = min(self._due, due)
        self._is_healthy = False

    def _save(self) -> None:
        cause, self._causes = "; ".join(self._causes), {}
        self._due, self._saved_at = math.inf, time.monotonic()
        try:
            bag = self._recordings.save(self._recent.entries(), cause)
        except Exception as error:  # noqa: BLE001  # a full disk raises the storage's own kinds
            self.report(f"cannot record in recording_folder: {error}")
        else:
            self.report(f"recorded {bag} ({cause})")


def _recorded(ports: StackPorts, is_simulated: bool) -> list[Port]:
    """Images, and clouds before their reduction, would crowd all else out of the memory."""
    dense = [ports.sources[name] for name in ports.reduced]
    named = [port for port in ports.every() if port not in dense]
    named += [*ports.reduced.values(), STATUS, *[CLOCK] * is_simulated]
    by_topic = {port.topic: port for port in named}
    return [port for topic, port in by_topic.items() if topic and port.message not in _IMAGES]
