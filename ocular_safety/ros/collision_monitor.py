"""The state topic and toggle service that users of Nav2's Collision Monitor build on."""

from collections.abc import Mapping
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter

from ocular_safety.parameters.zones import ZoneParameters
from ocular_safety.records.decisions import Decision, FilterStatus
from ocular_safety.ros.host import optional_class, port_quality
from ocular_safety.stack.component import Port
from ocular_safety.stack.managed_filter import ManagedFilter

_STATE = "nav2_msgs/msg/CollisionMonitorState"
DO_NOTHING, STOP, SLOWDOWN, APPROACH, LIMIT = range(5)
_ZONE_ACTIONS = {"stop": STOP, "slowdown": SLOWDOWN, "limit": LIMIT}


def monitor_state(decision: Decision, zones: Mapping[str, ZoneParameters]) -> tuple[int, str]:
    """The action type and the polygon's name."""
    if decision.mode == "fault":
        return STOP, "invalid source"
    is_unchanged = decision.mode in ("shadow", "disabled") or decision.action in ("pass", "idle")
    if is_unchanged or decision.cause.startswith("no command"):
        return DO_NOTHING, ""
    if decision.zone:
        return _ZONE_ACTIONS[zones[decision.zone].action_type], decision.zone
    if decision.action == "limit":
        return LIMIT, "limits"
    if decision.action == "stop":
        return STOP, decision.cause
    return APPROACH, "envelope"


def publish_state(node: Node, managed: ManagedFilter) -> list[Port]:
    """Sends each change of state. Returns the port, if there is one."""
    port = Port(managed.filter.parameters.state_topic, _STATE, "latched")
    if not port.topic:
        return []
    kind = optional_class(_STATE)
    if kind is None:
        node.get_logger().warning(f"state_topic stays silent: {_STATE} is not installed")
        return []
    publisher, told = node.create_publisher(kind, port.topic, port_quality(port, True)), None

    def on_status(status: FilterStatus) -> None:
        nonlocal told
        state = monitor_state(status.decision, getattr(managed.filter.parameters, "zones", {}))
        if state != told:
            told = state
            publisher.publish(kind(action_type=state[0], polygon_name=state[1]))

    managed.status_listeners.append(on_status)
    return [port]


def serve_toggle(node: Node) -> None:
    def toggle(request: Any, response: Any) -> Any:
        result = node.set_parameters_atomically([Parameter("enabled", value=request.enable)])
        response.success = result.successful
        response.message = result.reason or ("enabled" if request.enable else "disabled")
        return response

    if kind := optional_class("nav2_msgs/srv/Toggle"):
        node.create_service(kind, "~/toggle", toggle)
    else:
        node.get_logger().info("no ~/toggle without nav2_msgs/srv/Toggle: set 'enabled' instead")
