"""Loads the simulated robot into PyBullet, with its own outline or another."""

import tempfile
from pathlib import Path

import pybullet

from ocular_safety.resources import resource
from ocular_safety.simulation.scenery import GROUND, WHEELS
from ocular_safety.simulation.world import Point, World

WHEEL_PLACES = [(x, y, 0.0) for y in (0.17, -0.17) for x in (0.13, -0.13)]  # m, as in the URDF
_CHASSIS = '<box size="0.5 0.4 0.12"/>'


def load_robot(world: World, client: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        file = resource("sim/robot.urdf")
        if world.body.outline:
            file = _with_outline(file, world.body.outline, Path(folder))
        robot: int = pybullet.loadURDF(
            str(file),
            (*world.start[:2], 0.0),
            pybullet.getQuaternionFromEuler((0.0, 0.0, world.start[2])),
            flags=pybullet.URDF_USE_INERTIA_FROM_FILE,
            physicsClientId=client,
        )
    # A wheel rolls as a sphere, which is wider than the wheel and reaches beyond the footprint.
    for wheel in range(len(WHEEL_PLACES)):
        pybullet.setCollisionFilterGroupMask(robot, wheel, WHEELS, GROUND, physicsClientId=client)
    return robot


def _with_outline(urdf: Path, outline: list[Point], folder: Path) -> Path:
    """A copy whose chassis is a prism over `outline`."""
    count = len(outline)
    lines = [f"v {x} {y} {z}" for z in (-0.06, 0.06) for x, y in outline]
    lines += [f"f {i + 1} {(i + 1) % count + 1} {i + 1 + count}" for i in range(count)]
    lines += [f"f {count + 1} {count + i} {count + i + 1}" for i in range(2, count)]
    (folder / "hull.obj").write_text("\n".join(lines) + "\n", encoding="utf-8")
    text = urdf.read_text(encoding="utf-8").replace(_CHASSIS, '<mesh filename="hull.obj"/>')
    (folder / urdf.name).write_text(text, encoding="utf-8")
    return folder / urdf.name
