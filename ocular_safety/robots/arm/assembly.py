"""Turns an arm's URDF into its body."""

from dataclasses import replace
from typing import Any

import numpy as np

from ocular_safety.errors import InputError
from ocular_safety.parameters.arm import MAX_SPHERES, ArmRobot
from ocular_safety.robots.arm.body import MASK_DIRECTIONS, Body
from ocular_safety.robots.arm.layout import CHAIN
from ocular_safety.robots.arm.pairs import pairs_to_keep_apart
from ocular_safety.robots.arm.solids import Solid
from ocular_safety.robots.arm.spheres import fit_spheres
from ocular_safety.robots.arm.urdf import joint_range, joint_twist, read_chain


def assemble(robot: ArmRobot, base_frame: str) -> Body:
    model, solids = read_chain(robot.urdf, robot.joints)
    joints = len(robot.joints)
    to_base = _frame(model, "base_frame_id", base_frame, 0).inverse().homogeneous
    tool = _frame(model, "robot.tool_frame", robot.tool_frame, joints).act(
        np.array(robot.tool_offset)
    )
    solids = [
        solid
        if solid.link
        else replace(solid, corners=solid.corners @ to_base[:3, :3].T + to_base[:3, 3])
        for solid in solids
    ]
    if robot.payload_radius:
        solids.append(Solid("payload", joints, tool[None], robot.payload_radius))
    if len(solids) > MAX_SPHERES:
        raise InputError(f"robot.urdf has over {MAX_SPHERES} collision shapes")
    spheres, chains = fit_spheres(solids, robot.spheres), np.zeros(1, CHAIN)
    chain, count = chains[0], len(spheres)
    chain["joints"], chain["spheres"] = joints, count
    for joint in range(joints):
        origin, twist = model.jointPlacements[joint + 1].homogeneous, joint_twist(model, joint + 1)
        chain["origins"][joint] = (origin if joint else to_base @ origin)[:3]
        chain["axes"][joint], chain["turns"][joint] = twist[:3] + twist[3:], twist[3:].any()
        chain["lower"][joint], chain["upper"][joint] = joint_range(model, joint + 1)
    links = [sphere.solid.link for sphere in spheres]
    chain["links"][: count + 1] = [*links, joints]
    chain["starts"][: joints + 2] = np.searchsorted(links, np.arange(joints + 2))
    chain["offsets"][: count + 1] = [*(sphere.centre for sphere in spheres), tool]
    chain["radii"][:count] = [sphere.radius for sphere in spheres]
    chain["extents"][:count] = [
        (sphere.cell @ MASK_DIRECTIONS.T).max(axis=0) + sphere.solid.pad for sphere in spheres
    ]
    body = Body(robot.urdf, robot.joints, chains, spheres, tool, np.array(model.velocityLimit))
    pairs, least = pairs_to_keep_apart(spheres, robot.ignored_pairs, chains, body.limits)
    chain["pair_count"] = len(pairs)
    chain["pairs"][: len(pairs)], chain["apart"][: len(pairs)] = pairs, least
    return body


def _frame(model: Any, parameter: str, name: str, joint: int) -> Any:
    """The pose of a link in the frame of the joint that it must be fixed to."""
    frames = [
        each for each in model.frames if each.parentJoint == joint and each.type.name == "BODY"
    ]
    for frame in frames:
        if frame.name == name:
            return frame.placement
    names = " or ".join(frame.name for frame in frames)
    raise InputError(f"{parameter} needs {names}, not {name!r:.80}")
