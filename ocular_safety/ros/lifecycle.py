"""The filter as a lifecycle node, with all that it offers an operator."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode, State, TransitionCallbackReturn

from ocular_safety.errors import InputError
from ocular_safety.parameters.kinds import kind_of
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.bond import Bond
from ocular_safety.ros.collision_monitor import publish_state, serve_toggle
from ocular_safety.ros.compiling import from_cache
from ocular_safety.ros.diagnostics import Diagnostics
from ocular_safety.ros.host import Host, every
from ocular_safety.ros.markers import MARKERS
from ocular_safety.ros.node_parameters import accept_changes, declare, follow_clock
from ocular_safety.ros.quick_clock import quick_clock
from ocular_safety.stack.heartbeat import BEAT_PERIOD
from ocular_safety.stack.managed_filter import ManagedFilter
from ocular_safety.stack.ports import StackPorts, ports_of


class FilterLifecycle(LifecycleNode):  # type: ignore[misc]
    def __init__(self, parameters: StackParameters) -> None:
        # Before any service exists, so that a manager never waits on a node that is compiling.
        self._managed = managed = from_cache(ManagedFilter, parameters)
        # So that a misspelt name reaches the schema, which says more than rclpy does.
        super().__init__(parameters.node_name, allow_undeclared_parameters=True)
        self._refuse_loop(ports_of(parameters))
        follow_clock(self, parameters.use_sim_time)
        now = quick_clock(self)
        declare(self, parameters, is_fixed=False)
        accept_changes(self, managed.filter)
        serve_toggle(self)
        ports = [port for port, _ in managed.inputs] + managed.outputs
        Diagnostics(self, managed, [*ports, *publish_state(self, managed), MARKERS], now)
        if drawing := kind_of(parameters).markers:
            markers = pkgutil.resolve_name(drawing)(self, managed.filter)
            managed.status_listeners.append(markers.on_status)
        self._bond = Bond(self, now)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = functools.partial(self._change_state, service.callback)
        self.host = Host(self, managed, now)
        every(self, BEAT_PERIOD, managed.beat)
        if parameters.autostart:
            self.trigger_configure()
            self.trigger_activate()
        else:
            self.get_logger().info("waiting for a lifecycle manager, since autostart is false")

    def on_activate(self, state: State) -> TransitionCallbackReturn:
        # Before the first heartbeat: rclpy's first log line takes long enough to pass for a hang.
        self.get_logger().info("active")
        self._managed.activate()
        self._bond.form()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: State) -> TransitionCallbackReturn:
        self.stand_down()
        self.get_logger().info("inactive")
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_deactivate

    def stand_down(self) -> None:
        """Stops the robot, and tells the watchdog and the manager that the silence is meant."""
        self._managed.deactivate(self.host.now())
        self._bond.release()

    def _refuse_loop(self, ports: StackPorts) -> None:
        topic = self.resolve_topic_name(ports.command_in.topic)
        if topic == self.resolve_topic_name(ports.command_out.topic):
            raise InputError(f"cmd_vel_in_topic and cmd_vel_out_topic both resolve to {topic}")

    def _change_state(self, change: Callable[[Any, Any], Any], request: Any, response: Any) -> Any:
        """rclpy raises on a transition that the state does not allow, which would end the node."""
        try:
            return change(request, response)
        except RuntimeError:
            is_automatic = self._managed.filter.parameters.autostart
            hint = "; under a lifecycle manager, set autostart to false" if is_automatic else ""
            self.get_logger().warning(f"transition {request.transition.id} is not possible{hint}")
            response.success = False
            return response
