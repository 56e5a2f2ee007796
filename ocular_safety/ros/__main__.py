"""One node as a process: `python -m ocular_safety.ros NAME SETTINGS [--ros-args ...]`.

Each kind of node is imported where it is built, so that no process loads what only others use.
"""

import functools
import gc
import json
import os
import pkgutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import FILTER_NODE, Parameters
from ocular_safety.parameters.validation import wheeled_only
from ocular_safety.ros.commands import CONTROLLER, PLANNER, REFUSED, RELAY, SIMULATOR
from ocular_safety.ros.host import Host, every
from ocular_safety.ros.large_messages import prefer_sockets, widen_sockets
from ocular_safety.ros.node_parameters import declare, follow_clock, read_parameters
from ocular_safety.ros.quick_clock import quick_clock
from ocular_safety.stack import memory
from ocular_safety.stack.component import Component
from ocular_safety.stack.nodes import NODES, OPTIONAL_NODES, RECORDER, REDUCER, WATCHDOG, build
from ocular_safety.stack.watchdog import Watchdog

_LAST_WORDS = 0.2  # s for subscribers to read what has arrived
_TAKE_LARGE_MESSAGES = REDUCER, "safety_context"
# Each output wakes most of these too, and the robot must get it first.
_GIVE_WAY, _NICENESS = ("safety_context", "safety_dynamics", "safety_calibration", RECORDER), 10


def _simulated(name: str, parameters: Parameters, options: dict[str, Any]) -> Component:
    from ocular_safety.simulation.world import load_world

    world = load_world(Path(options.pop("world")))
    if name == CONTROLLER:
        from ocular_safety.simulation.careless import CarelessController

        return CarelessController(parameters, world.goal, **options)
    from ocular_safety.simulation.fine_clock import FineClockSimulator
    from ocular_safety.simulation.simulator import Simulator

    kind = FineClockSimulator if options.pop("has_fine_clock", False) else Simulator
    return kind(parameters, world, **options)


def _component(name: str, node: Node, parameters: Any, options: dict[str, Any]) -> Component:
    if builder := options.pop("component", None):
        component: Component = pkgutil.resolve_name(builder)(parameters, **options)
        return component
    if name == WATCHDOG:
        # Following a fast /clock is costly, and only the zeros need its time.
        return Watchdog(
            parameters, lambda is_on: follow_clock(node, is_on and parameters.use_sim_time)
        )
    if name == RECORDER:
        from ocular_safety.ros.recorder import Recorder

        return Recorder(node, parameters)
    if name == PLANNER:
        from ocular_safety.planning.planner_node import PlannerNode

        return PlannerNode(wheeled_only(parameters))
    if options.get("is_busy"):
        from ocular_safety.simulation.busy_context import BusyContextNode

        return BusyContextNode(parameters)
    if name == RELAY:
        from ocular_safety.ros.relay import relay

        return relay(node)
    if name == REDUCER:
        from ocular_safety.ros.compiling import from_cache

        return from_cache(functools.partial(build, name), parameters)
    if name in NODES | OPTIONAL_NODES:
        return build(name, parameters)
    return _simulated(name, parameters, options)


def _start(name: str, settings: dict[str, Any]) -> tuple[Node, Host, Callable[[], None]]:
    """The node, its host, and what to call on being told to stop."""
    parameters = read_parameters(name, settings["file"], settings["overrides"])
    if name == FILTER_NODE:
        from ocular_safety.ros.lifecycle import FilterLifecycle

        node = FilterLifecycle(parameters)
        return node, node.host, node.stand_down
    plain = Node(name)
    if name in _TAKE_LARGE_MESSAGES and (advice := widen_sockets()):
        plain.get_logger().warning(advice)
    needs_clock = name not in (SIMULATOR, WATCHDOG, RECORDER, RELAY)
    follow_clock(plain, parameters.use_sim_time and needs_clock)
    declare(plain, parameters, is_fixed=True)
    component = _component(name, plain, parameters, settings["options"])
    host = Host(plain, component, quick_clock(plain) if needs_clock else None)
    folder = parameters.adaptation.state_folder
    # A simulation or a replayed bag must not teach the real robot.
    is_kept = folder and parameters.adaptation.enabled and not parameters.use_sim_time
    kept = None
    if is_kept and isinstance(component, memory.Learner):
        kept = memory.Memory(component, Path(folder), plain.get_fully_qualified_name())
        every(plain, memory.PERIOD, kept.save)
    plain.get_logger().info("active")
    return plain, host, kept.save if kept else lambda: None


def main() -> None:
    name, settings = sys.argv[1], json.loads(sys.argv[2])
    stopping = threading.Event()
    if name in _GIVE_WAY:
        os.nice(_NICENESS)  # before DDS starts its threads, which inherit it
    if name in _TAKE_LARGE_MESSAGES:
        prefer_sockets()
    # rclpy's own handlers would shut ROS down before the last zero is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback while it starts
    # DDS leaves with the last node. Were it to come back, peers could take 3 s to notice.
    placeholder = Node(
        f"_starting_{os.getpid()}",
        use_global_arguments=False,
        enable_rosout=False,
        start_parameter_services=False,
    )
    try:
        node, host, stand_down = _start(name, settings)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        sys.exit(REFUSED)
    placeholder.destroy_node()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    gc.freeze()  # the collector's pauses then cover only what is made from here on
    try:
        host.spin_until(stopping.is_set)
        stand_down()  # not after a crash, which the watchdog is to notice
    finally:
        host.close()
        time.sleep(_LAST_WORDS)
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    main()
