"""What `check` shows for each kind of robot."""

from dataclasses import dataclass
from typing import Any

from ocular_safety.filter.safety_filter import SafetyFilter
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.parameters.schema import Parameters, StackParameters


@dataclass(frozen=True)
class StopsReport:
    result: dict[str, Any]  # for --json; its "rows" fill the table
    columns: dict[str, tuple[str, str]]  # each key's heading and format
    remarks: list[str]


def of_wheels(parameters: Parameters) -> StopsReport:
    from ocular_safety.evaluation.distances import stopping_distances

    result = stopping_distances(parameters)
    columns = {
        "floor": ("floor", ""),
        "speed": ("speed (m/s)", ".2f"),
        "stopping_distance": ("stopping distance (m)", ".2f"),
        "envelope": ("envelope (m)", ".2f"),
        "sensor_range": ("sensor range (m)", ".2f"),
    }
    needs = "Full speed needs a sensor range of {sensor_range:.2f} m from the base frame."
    return StopsReport(result, columns, [needs.format(**result), *result["notes"]])


def of_arm(parameters: ArmParameters) -> StopsReport:
    from ocular_safety.evaluation.arm_stopping import arm_stops

    result = arm_stops(parameters)
    columns = {
        "payload": ("payload", ""),
        "joint": ("joint", ""),
        "speed": ("speed (rad/s)", ".2f"),
        "envelope": ("envelope (rad)", ".2f"),
        "is_calibrated": ("calibrated", ""),
    }
    fit = "{spheres} spheres hold the arm. On its outer half they stand out by up to {bulge:.3f} m."
    return StopsReport(result, columns, [fit.format(**result)])


def of_any_kind(parameters: StackParameters) -> StopsReport:
    """How far each axis goes from its top speed, by `robot.braking` and `robot.latency`."""
    SafetyFilter(parameters)  # which may refuse them
    robot = parameters.robot
    rows = [
        {"axis": axis, "speed": speed, "stop": speed * robot.latency + speed**2 / (2.0 * braking)}
        for axis, (speed, braking) in enumerate(zip(robot.max_velocity, robot.braking, strict=True))
        if braking
    ]
    columns = {"axis": ("axis", "d"), "speed": ("top speed", ".2f"), "stop": ("stop", ".2f")}
    return StopsReport({"rows": rows}, columns, [])
