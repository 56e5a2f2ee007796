"""What stands around a simulated arm, and what it carries."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.parameters.files import load_any_parameters
from ocular_safety.resources import resource
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.robots.arm.body import Body

ARMS = "panda", "iiwa"
STIFFNESS = 2_000.0, 20_000.0  # N/m, of the softest and the stiffest hole
FRICTION = 0.2, 0.6
_GRIP = 16.0  # N with which a hole holds the peg's sides, and a fifth more at its bottom
DEPTH, ABOVE = 0.03, 0.02  # m, of the hole and of the peg at the start
_PEG_START = 0.0, 0.3, 0.0, -2.1, 0.0, 2.4, 0.785
_ROOM = 0.08  # m around the arm at the start


@dataclass
class Hole:
    """A tight fit on an elastic mount: a slider in series with a spring."""

    mouth: float  # its height, m
    stiffness: float
    friction: float
    slid: float = 0.0

    @property
    def is_filled(self) -> bool:
        return self.slid >= DEPTH

    @property
    def grip(self) -> float:
        """The force at which the peg slides, N."""
        return self.friction * _GRIP * (1.0 + 0.2 * self.slid / DEPTH)

    def push(self, height: float) -> float:
        """The upward force on a peg whose tip has moved to `height`, N."""
        depth, play = self.mouth - height, self.grip / self.stiffness
        self.slid = min(max(min(max(self.slid, depth - play), depth + play), 0.0), DEPTH)
        force = self.stiffness * (depth - self.slid)
        return force if self.slid else max(force, 0.0)


@dataclass(frozen=True)
class Scene:
    start: Floats
    payload: float  # kg
    boxes: Floats  # [box][least, greatest][x, y, z]
    goal: Floats | None = None  # for the joints
    hole: Hole | None = None


def simulated_arm(name: str, overrides: dict[str, Any] | None = None) -> ArmParameters:
    parameters = load_any_parameters(resource(f"config/{name}.yaml"), overrides=overrides)
    assert isinstance(parameters, ArmParameters)
    return parameters


def clear_pose(body: Body, random: np.random.Generator) -> Floats:
    """Away from the floor, the joints' limits and the arm itself."""
    chain, (low, high) = body.chains[0], body.limits
    pairs, radii = chain["pairs"][: chain["pair_count"]], chain["radii"]
    moving, touching = slice(chain["starts"][2], chain["spheres"]), chain["apart"][: len(pairs)]
    while True:
        position = random.uniform(low + 0.15, high - 0.15)
        centres = body.pose(position)["centres"]
        gaps = np.linalg.norm(centres[pairs[:, 0]] - centres[pairs[:, 1]], axis=1) - touching
        if (centres[moving, 2] - radii[moving]).min() > _ROOM and (gaps > 0.0).all():
            return np.array(position)


def pillars(parameters: ArmParameters, seed: int) -> Scene:
    """Three pillars within reach. A quarter of the payloads are the rated one."""
    random, body = np.random.default_rng(seed), body_of(parameters)
    start, count, boxes = clear_pose(body, random), len(body.spheres), list[Floats]()
    centres, radii = body.pose(start)["centres"][:count], body.chains[0]["radii"][:count]
    while len(boxes) < 3:
        place = random.uniform(0.4, 0.8) * np.exp(1j * random.uniform(-math.pi, math.pi))
        middle, half = np.array([place.real, place.imag]), random.uniform(0.03, 0.12, 2)
        box = np.array([[*(middle - half), 0.0], [*(middle + half), random.uniform(0.2, 0.9)]])
        if (np.linalg.norm(centres - centres.clip(*box), axis=1) > radii + _ROOM).all():
            boxes.append(box)
    payload = min(random.uniform(0.0, 4.0 / 3.0), 1.0) * parameters.robot.max_payload
    return Scene(start, payload, np.array(boxes))


def table(parameters: ArmParameters, seed: int) -> Scene:
    """The Panda is to bring its rated load down to a hand's breadth above a table."""
    start, goal = (np.array([0.0, lean, 0.0, -0.9, 0.0, 2.0, 0.785]) for lean in (-0.6, 0.85))
    x, _, z = body_of(parameters).tool_at(goal)[0]
    top = z - parameters.robot.payload_radius - 0.08
    boxes = np.array([[[x - 0.2, -0.3, 0.0], [x + 0.25, 0.3, top]]])
    return Scene(start, parameters.robot.max_payload, boxes, goal)


def hole(parameters: ArmParameters, seed: int) -> Scene:
    """Every hole looks the same."""
    random, start = np.random.default_rng(seed), np.array(_PEG_START)
    x, y, z = body_of(parameters).tool_at(start)[0] - (0.0, 0.0, ABOVE)
    stiffness, friction = math.exp(random.uniform(*np.log(STIFFNESS))), random.uniform(*FRICTION)
    block = np.array([[[x - 0.06, y - 0.06, 0.0], [x + 0.06, y + 0.06, z]]])
    return Scene(start, 0.05, block, hole=Hole(float(z), stiffness, friction))
