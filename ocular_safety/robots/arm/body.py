"""An arm's URDF, as the arrays that the kernels read."""

import functools
import itertools
import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs
from ocular_safety.robots.arm.kinematics import place_one
from ocular_safety.robots.arm.layout import POSE
from ocular_safety.robots.arm.solids import Sphere

_STEPS = np.array(
    [at for at in itertools.product(range(-2, 3), repeat=3) if np.gcd.reduce(at) == 1]
)
MASK_DIRECTIONS = _STEPS / np.linalg.norm(_STEPS, axis=1, keepdims=True)


@dataclass(frozen=True)
class Body:
    urdf: str
    joints: tuple[str, ...]
    chains: Structs
    spheres: list[Sphere]
    tool: Floats  # the tool point, in the last link's frame
    top_speeds: Floats  # by the URDF; 0 where it gives none

    @functools.cached_property
    def model(self) -> Any:
        """Pinocchio's, which the filter itself does without."""
        read_chain = pkgutil.resolve_name("ocular_safety.robots.arm.urdf:read_chain")
        return read_chain(self.urdf, self.joints)[0]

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
