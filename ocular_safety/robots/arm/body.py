"""An arm's URDF, as the arrays that the kernels read."""

import functools
import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.jit import Struct, Structs
from ocular_safety.parameters.arm import MAX_SPHERES, ArmParameters, ArmRobot
from ocular_safety.robots.arm.kinematics import place_one
from ocular_safety.robots.arm.layout import CHAIN, POSE
from ocular_safety.robots.arm.pairs import pairs_to_keep_apart
from ocular_safety.robots.arm.spheres import Solid, Sphere, fit_spheres
from ocular_safety.robots.arm.urdf import joint_range, joint_twist, read_chain

_STEPS = np.array(
    [at for at in itertools.product(range(-2, 3), repeat=3) if np.gcd.reduce(at) == 1]
)
MASK_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)


@dataclass(frozen=True)
class Body:
    model: Any  # Pinocchio's
    chains: Structs
    spheres: list[Sphere]
    tool: Floats  # the tool point, in the last link's frame

    def pose(self, position: Floats) -> Struct:
        poses = np.zeros(1, POSE)
        place_one(self.chains, np.array(position, dtype=float), poses)
        return poses[0]

    def tool_at(self, position: Floats) -> tuple[Floats, Floats]:
        """The tool point, and its Jacobian as [joint][x, y, z]."""
        pose, tool = self.pose(position), len(self.spheres)
        return pose["centres"][tool], pose["jacobians"][tool, : len(position)]

    @property
    def reach(self) -> float:
        """No sphere gets farther than this from the base frame, m."""
        chain = self.chains[0]
        slides = np.abs(self.limits).max(axis=0)[chain["turns"][: chain["joints"]] == 0].sum()
        farthest = (np.linalg.norm(chain["offsets"], axis=1) + chain["radii"]).max()
        return float(np.linalg.norm(chain["origins"][:, :, 3], axis=1).sum() + slides + farthest)

    @property
    def limits(self) -> Floats:
        """The least and the greatest position of each joint; half a turn if it has none."""
        chain = self.chains[0]
        limits = np.array([chain["lower"], chain["upper"]])[:, : chain["joints"]]
        return np.array(np.nan_to_num(limits, posinf=np.pi, neginf=-np.pi))


def body_of(parameters: ArmParameters) -> Body:
    robot = parameters.robot
    # Without what may change while running, so that a change finds the same body.
    unrelated = {"max_velocity": (), "braking": (), "latency": 0.0, "max_payload": 0.0}
    body = _build(robot.model_copy(update=unrelated), parameters.base_frame_id.lstrip("/"))
    for name, speed, top in zip(
        robot.joints, robot.max_velocity, body.model.velocityLimit, strict=True
    ):
        if speed > top > 0.0:
            raise InputError(f"robot.max_velocity of {name} is over the URDF's limit of {top:g}")
    return body


@functools.cache
def _build(robot: ArmRobot, base_frame: str) -> Body:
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
    body = Body(model, chains, spheres, tool)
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
