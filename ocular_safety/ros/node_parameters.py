"""Between `Parameters` and the parameters of ROS: overrides, declarations and changes."""

import array
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ocular_safety.errors import InputError
from ocular_safety.parameters.catalogue import catalogue, flat_values, lists_of
from ocular_safety.parameters.files import load_any_parameters
from ocular_safety.parameters.schema import FILTER_NODE, StackParameters
from ocular_safety.parameters.validation import validate_any

if TYPE_CHECKING:
    from ocular_safety.filter.safety_filter import AnyFilter

_RCLPY_OWN = {"start_type_description_service"}


def read_parameters(name: str, file: str, overrides: Mapping[str, Any]) -> StackParameters:
    """The file's values, under `overrides`, under those of `--ros-args`."""
    remapped, namespace, given = _ros_arguments(name)
    if remapped != name and name == FILTER_NODE:
        given["node_name"] = remapped
    parameters = load_any_parameters(file, namespace, {**overrides, **given})
    if name == FILTER_NODE and parameters.node_name != remapped:
        # Only now is it known which name the arguments may address.
        given |= _ros_arguments(parameters.node_name)[2]
        parameters = load_any_parameters(file, namespace, {**overrides, **given})
    return parameters


def declare(node: Node, parameters: StackParameters, is_fixed: bool) -> None:
    """Shows the values to `ros2 param`."""
    values = flat_values(parameters)
    schema = type(parameters)
    fields = catalogue({key: values.get(key, ()) for key in lists_of(schema)}, schema)
    del values["use_sim_time"]  # rclpy has declared it
    for name, value in values.items():
        meaning = fields[name].description if name in fields else ""
        # The schema judges types, and takes 1 for 1.0 where ROS would not.
        descriptor = ParameterDescriptor(
            description=meaning, read_only=is_fixed, dynamic_typing=True
        )
        node.declare_parameter(name, value, descriptor, ignore_override=True)


def follow_clock(node: Node, is_simulated: bool) -> None:
    node.set_parameters([Parameter("use_sim_time", value=is_simulated)])


def accept_changes(node: Node, safety: "AnyFilter") -> None:
    """Each request is judged together with all the values that it leaves as they are."""

    def on_change(changes: list[Parameter]) -> SetParametersResult:
        try:
            safety.reconfigure(validate_any(flat_values(safety.parameters) | _values(changes)))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        node.get_logger().info(f"changed: {_values(changes)}")
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_change)


def _ros_arguments(name: str) -> tuple[str, str, dict[str, Any]]:
    """The name, namespace and overrides that a node of this name is given."""
    probe = Node(name, enable_rosout=False, start_parameter_services=False)
    try:
        # No public call tells `use_sim_time:=false` from rclpy's default.
        given = [each for key, each in probe._parameter_overrides.items() if key not in _RCLPY_OWN]
        return probe.get_name(), probe.get_namespace(), _values(given)
    finally:
        probe.destroy_node()


def _values(parameters: Iterable[Parameter]) -> dict[str, Any]:
    return {
        each.name: list(each.value) if isinstance(each.value, array.array) else each.value
        for each in parameters
    }
