"""Tells `/diagnostics` how the filter is, and what is wrong with the wiring around it."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from ocular_safety.conversions.common import write_time
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.ros.host import every
from ocular_safety.stack.component import Port
from ocular_safety.stack.managed_filter import ManagedFilter
from ocular_safety.stack.nodes import WATCHDOG

_PERIOD = 1.0  # s
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
Finding = tuple[bytes, str]


class Diagnostics:
    def __init__(
        self, node: Node, managed: ManagedFilter, ports: list[Port], now: Callable[[], float]
    ) -> None:
        self._node, self._managed, self._now = node, managed, now
        self._output = managed.filter.parameters.cmd_vel_out_topic
        self._name = _full_name(node.get_namespace(), node.get_name())
        self._watchdog = _full_name(node.get_namespace(), WATCHDOG)
        self._decision: Decision | None = None
        self._findings: dict[Port, list[Finding]] = {
            Port(port.topic, port.message): [] for port in ports
        }
        self._turns = itertools.cycle(self._findings)
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        managed.status_listeners.append(self._on_status)
        # One topic at a time, so that no command waits for a survey of the whole graph.
        every(node, _PERIOD / len(self._findings), self._inspect_next)
        every(node, _PERIOD, self._publish)

    def _on_status(self, status: FilterStatus) -> None:
        before, self._decision = self._decision, status.decision
        if before is None or before.mode != status.decision.mode:
            self._publish()

    def _inspect_next(self) -> None:
        port = next(self._turns)
        found = list(self._inspect(port))
        for level, text in found:
            if (level, text) not in self._findings[port]:
                self._node.get_logger().warning(text)
        self._findings[port] = found

    def _inspect(self, port: Port) -> Iterator[Finding]:
        node = self._node
        topic = node.resolve_topic_name(port.topic)
        publishers = node.get_publishers_info_by_topic(port.topic)
        subscribers = node.get_subscriptions_info_by_topic(port.topic)
        for verb, peers in (("publishes", publishers), ("expects", subscribers)):
            for peer in peers:
                if peer.topic_type != port.message:
                    wrong = f"{_peer_name(peer)} {verb} {peer.topic_type} on {topic}"
                    yield ERROR, f"{wrong}, where the filter has {port.message}"
        if port.topic == self._output:
            others = [name for name in map(_peer_name, publishers) if name != self._watchdog]
            if self._name in others:
                others.remove(self._name)  # only once: a second filter is a bypass too
            for name in sorted(set(others)):
                yield WARN, f"{name} also publishes on {topic}, and bypasses the filter"

    def _health(self) -> Finding:
        decision = self._decision
        if not self._managed.is_active or decision is None:
            return WARN, "not active"
        is_as_planned = decision.mode == "calibrated" or (
            decision.mode == "fallback" and not self._managed.filter.parameters.bundle
        )
        level = ERROR if decision.mode == "fault" else OK if is_as_planned else WARN
        return level, ": ".join(filter(None, [decision.mode, decision.mode_cause]))

    def _publish(self) -> None:
        found = [finding for findings in self._findings.values() for finding in findings]
        worst = max((level for level, _ in found), default=OK)
        wiring = worst, "; ".join(text for _, text in found) or "no conflict"
        message = DiagnosticArray()
        write_time(message.header.stamp, self._now())
        message.status = [
            DiagnosticStatus(
                level=level,
                name=f"{self._node.get_name()}: {part}",
                message=text,
                hardware_id=self._name,
            )
            for part, (level, text) in (("filter", self._health()), ("wiring", wiring))
        ]
        if self._decision and self._managed.is_active:
            message.status[0].values = [
                KeyValue(key=key, value=getattr(self._decision, key))
                for key in ("mode", "action", "cause")
            ]
        self._publisher.publish(message)


def _full_name(namespace: str, name: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"


def _peer_name(peer: Any) -> str:
    return _full_name(peer.node_namespace, peer.node_name)
