"""One node as a process: `python -m ocular_safety.ros NAME SETTINGS [--ros-args ...]`."""

import gc
import json
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import catalogue, flat_values
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.schema import Parameters
from ocular_safety.ros.commands import CONTROLLER, PLANNER, SIMULATOR
from ocular_safety.ros.host import Host
from ocular_safety.stack.component import Component
from ocular_safety.stack.nodes import build

_LAST_WORDS = 0.1  # s for a final zero to leave


def _declare(node: Node, parameters: Parameters) -> None:
    """Shows the values to `ros2 param`."""
    values, fields = (
        flat_values(parameters),
        catalogue({"observation_sources": parameters.sources, "polygons": parameters.zones}),
    )
    # The simulator is the clock.
    follows_clock = values.pop("use_sim_time") and node.get_name() != SIMULATOR
    node.set_parameters([Parameter("use_sim_time", value=follows_clock)])
    for name, value in values.items():
        meaning = fields[name].description if name in fields else ""
        descriptor = ParameterDescriptor(description=meaning, read_only=True)
        node.declare_parameter(name, value, descriptor, ignore_override=True)


def _component(name: str, parameters: Parameters, options: dict[str, Any]) -> Component:
    if name == PLANNER:
        from ocular_safety.planning.planner_node import PlannerNode

        return PlannerNode(parameters)
    if name not in (SIMULATOR, CONTROLLER):
        return build(name, parameters)
    from ocular_safety.simulation.world import load_world

    world = load_world(Path(options.pop("world")))
    if name == SIMULATOR:
        from ocular_safety.simulation.simulator import Simulator

        return Simulator(parameters, world, **options)
    from ocular_safety.simulation.careless import CarelessController

    return CarelessController(parameters, world.goal, **options)


def main() -> None:
    name, settings = sys.argv[1], json.loads(sys.argv[2])
    stopping = threading.Event()
    # rclpy's own handlers would shut ROS down before the last zero is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name)
    try:
        parameters = load_parameters(settings["file"], node.get_namespace(), settings["overrides"])
        _declare(node, parameters)
        component = _component(name, parameters, settings["options"])
    except InputError as error:
        sys.exit(f"{name}: {error}")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    host = Host(node, component)
    gc.freeze()  # the collector's pauses then cover only what is made from here on
    node.get_logger().info("active")
    try:
        host.spin_until(stopping.is_set)
    finally:
        component.close(host.now())
        time.sleep(_LAST_WORDS)
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    main()
