"""Reads a URDF through Pinocchio, and reduces it to the commanded chain."""

import itertools
from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as ET

import coal
import numpy as np
import pinocchio

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.robots.arm.packages import locate, share_folders
from ocular_safety.robots.arm.solids import Solid
from ocular_safety.robots.arm.spheres import hull_corners

_MAX_BYTES = 5_000_000
_MOST_LOOSE = 4  # joints that are not commanded, in series
_POSITIONS = 5  # of each such joint
_SIDES = 16  # of the prism around a cylinder


def read_chain(urdf: str, joints: tuple[str, ...]) -> tuple[Any, list[Solid]]:
    """Pinocchio's model with only `joints` left to move, and the solids on it."""
    model, shapes = _read(locate(urdf))
    if unknown := [name for name in joints if name not in model.names[1:]]:
        known = ", ".join(model.names[1:])
        raise InputError(f"robot.joints: the URDF has no moving joint {unknown[0]}, only {known}")
    numbers = [model.getJointId(name) for name in joints]
    chain = list(model.supports[max(numbers)])[1:]
    if numbers != chain:
        names = ", ".join(model.names[number] for number in chain)
        raise InputError(f"robot.joints needs one whole chain, from the base on: [{names}]")
    if wide := [model.names[k] for k in range(1, model.njoints) if model.joints[k].nv != 1]:
        raise InputError(f"robot.urdf: joint {wide[0]} has more than one axis")
    solids = [_solid(model, shape, chain) for shape in shapes.geometryObjects]
    if not any(solid.link for solid in solids):
        raise InputError("robot.urdf gives no moving link a <collision>")
    loose = [number for number in range(1, model.njoints) if number not in chain]
    return pinocchio.buildReducedModel(model, loose, pinocchio.neutral(model)), solids


def configuration(model: Any, position: Floats) -> Any:
    """Pinocchio keeps a continuous joint as its cosine and sine."""
    return pinocchio.integrate(model, pinocchio.neutral(model), position)


def joint_range(model: Any, number: int) -> tuple[float, float]:
    joint = model.joints[number]
    if joint.nq > 1:
        return -np.inf, np.inf
    return model.lowerPositionLimit[joint.idx_q], model.upperPositionLimit[joint.idx_q]


def joint_twist(model: Any, number: int) -> Floats:
    """The linear and angular velocity that a unit speed gives, in the joint's own frame."""
    neutral = pinocchio.neutral(model)
    jacobian = pinocchio.computeJointJacobian(model, model.createData(), neutral, number)
    return np.array(jacobian.reshape(6, -1)[:, model.joints[number].idx_v])


def _read(file: Path) -> tuple[Any, Any]:
    try:
        if not file.is_file() or file.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is no file of up to {_MAX_BYTES:,} bytes")
        root = ET.parse(file).getroot()
        text = ET.tostring(root, encoding="unicode")
        if "${" in text or "wiki/xacro" in text:
            raise ValueError("it needs to be expanded by xacro first")
        model = pinocchio.buildModelFromXML(text)
        folders = [str(folder) for folder in (*file.absolute().parents, *share_folders())]
        kind = pinocchio.GeometryType.COLLISION
        shapes = pinocchio.buildGeomFromUrdfString(model, text, kind, package_dirs=folders)
        # The parser skips a shape that it cannot read, which would leave that link unguarded.
        found = Counter(model.frames[shape.parentFrame].name for shape in shapes.geometryObjects)
        for link in root.findall("link"):
            if len(link.findall("collision")) > found[link.get("name")]:
                raise ValueError(f"a <collision> of link {link.get('name')} cannot be read")
        return model, shapes
    except (ET.ParseError, LookupError, RuntimeError, ValueError) as error:
        raise InputError(f"robot.urdf {file}: {' '.join(str(error).split())}") from None


def _corners(shape: Any) -> tuple[Floats, float]:
    if isinstance(shape, coal.Sphere):
        return np.zeros((1, 3)), shape.radius
    if isinstance(shape, coal.Capsule):
        return np.outer([-1.0, 1.0], [0.0, 0.0, shape.halfLength]), shape.radius
    if isinstance(shape, coal.Box):
        return np.array(list(itertools.product((-1.0, 1.0), repeat=3))) * shape.halfSide, 0.0
    if isinstance(shape, coal.Cylinder):
        ring = shape.radius / np.cos(np.pi / _SIDES) * np.exp(2j * np.pi * np.r_[:_SIDES] / _SIDES)
        ends = -shape.halfLength, shape.halfLength
        return np.array([(at.real, at.imag, z) for at in ring for z in ends]), 0.0
    return np.array(shape.vertices()), 0.0


def _solid(model: Any, shape: Any, chain: list[int]) -> Solid:
    """A shape on joints that are not commanded, such as a finger, is swept over their range."""
    corners, pad = _corners(shape.geometry)
    name, number = model.frames[shape.parentFrame].name, shape.parentJoint
    corners = _place(shape.placement, corners)
    if len(set(model.supports[number]) - {0, *chain}) > _MOST_LOOSE:
        raise InputError(f"link {name} hangs on over {_MOST_LOOSE} joints outside robot.joints")
    while number and number not in chain:
        twist = joint_twist(model, number)
        low, high = np.nan_to_num(joint_range(model, number), posinf=np.pi, neginf=-np.pi)
        values = np.linspace(low, high, _POSITIONS)
        if twist[3:].any():  # an arc bulges beyond its chords
            lever = np.linalg.norm(corners, axis=1).max()
            pad += lever * (1.0 - np.cos((values[1] - values[0]) / 2.0))
        poses = [model.jointPlacements[number] * pinocchio.exp6(twist * at) for at in values]
        corners = hull_corners(np.vstack([_place(pose, corners) for pose in poses]))
        number = model.parents[number]
    mesh = shape.meshPath if isinstance(shape.geometry, coal.BVHModelBase) else ""
    return Solid(name, chain.index(number) + 1 if number else 0, corners, pad, mesh)


def _place(pose: Any, points: Floats) -> Floats:
    return np.array(points @ pose.rotation.T + pose.translation)
