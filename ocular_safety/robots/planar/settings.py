"""Writes parameters into the kernels' memory."""

import math

import numpy as np

from ocular_safety.jit import Struct, Structs
from ocular_safety.parameters.footprint import circle_corners
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.zones import ZoneParameters
from ocular_safety.robots.planar.layout import ZONE
from ocular_safety.robots.planar.shape import fill_shape


def write_settings(state: Struct, parameters: Parameters, is_docking: bool) -> None:
    robot = parameters.robot
    state["is_omni"] = robot.kind == "omni"
    state["max_curvature"] = 1.0 / robot.min_turning_radius if robot.kind == "ackermann" else 0.0
    state["max_velocity"], state["deadband"] = robot.max_velocity, robot.deadband
    state["margin"] = parameters.margin
    if is_docking:
        state["margin"] = min(parameters.margin, parameters.docking_margin)
    # A creep that the base ignores would be a standstill.
    least = max(*robot.deadband[:2], robot.deadband[2] * state["shape"]["radius"])
    state["creep_speed"] = parameters.creep_speed and max(parameters.creep_speed, 1.01 * least)
    state["crowd"]["hidden_speed"] = parameters.people.hidden_speed
    for name in ("max_steering", "cornering_share", "command_timeout"):
        state[name] = getattr(parameters, name)


def zone_structs(zones: list[ZoneParameters]) -> Structs:
    structs = np.zeros(len(zones), ZONE)
    for struct, zone in zip(structs, zones, strict=True):
        corners = circle_corners(zone.radius) if zone.type == "circle" else zone.points
        fill_shape(struct["shape"], np.array(corners))
        is_limit = zone.action_type == "limit"
        struct["min_points"] = zone.min_points
        struct["ratio"] = {"stop": 0.0, "slowdown": zone.slowdown_ratio}.get(zone.action_type, 1.0)
        struct["linear_limit"] = zone.linear_limit if is_limit else math.inf
        struct["angular_limit"] = zone.angular_limit if is_limit else math.inf
    return structs
