"""Keeps each arm's body on disk, since assembling one takes seconds and 100 MB for good."""

import contextlib
import functools
import hashlib
import pickle
import pkgutil
from pathlib import Path
from typing import cast

from ocular_safety.errors import InputError
from ocular_safety.files import write_atomically
from ocular_safety.jit import cache_root, sources_of
from ocular_safety.parameters.arm import ArmParameters, ArmRobot
from ocular_safety.robots.arm.body import Body
from ocular_safety.robots.arm.packages import locate, share_folders

_ASSEMBLY = "ocular_safety.robots.arm.assembly"


def body_of(parameters: ArmParameters) -> Body:
    robot = parameters.robot
    # Without what may change while running, so that a change finds the same body.
    unrelated = {"max_velocity": (), "braking": (), "latency": 0.0, "max_payload": 0.0}
    body = _kept(robot.model_copy(update=unrelated), parameters.base_frame_id.lstrip("/"))
    for name, speed, top in zip(robot.joints, robot.max_velocity, body.top_speeds, strict=True):
        if speed > top > 0.0:
            raise InputError(f"robot.max_velocity of {name} is over the URDF's limit of {top:g}")
    return body


@functools.cache
def _kept(robot: ArmRobot, base_frame: str) -> Body:
    """A kept body counts only while the URDF, its meshes and the assembling code are the same."""
    urdf = locate(robot.urdf).absolute()
    inputs = robot, base_frame, urdf, share_folders(), sorted(sources_of(_ASSEMBLY))
    file = cache_root() / "bodies" / hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]
    with contextlib.suppress(OSError, EOFError, ImportError, pickle.UnpicklingError):
        digests, body = pickle.loads(file.read_bytes())
        if digests == _digests(urdf, body):
            return cast(Body, body)
    assembled: Body = pkgutil.resolve_name(f"{_ASSEMBLY}:assemble")(robot, base_frame)
    with contextlib.suppress(OSError):
        write_atomically(file, pickle.dumps((_digests(urdf, assembled), assembled)))
    return assembled


def _digests(urdf: Path, body: Body) -> list[bytes]:
    meshes = {Path(sphere.solid.mesh) for sphere in body.spheres if sphere.solid.mesh}
    return [hashlib.sha256(file.read_bytes()).digest() for file in (urdf, *sorted(meshes))]
