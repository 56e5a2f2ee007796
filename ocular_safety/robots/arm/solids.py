"""A link's collision shapes, and the spheres around them."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats


@dataclass(frozen=True, eq=False)
class Solid:
    """A link's collision shape lies within `pad` of the convex hull of `corners`."""

    name: str
    link: int
    corners: Floats  # in the frame of that link's joint
    pad: float = 0.0
    mesh: str = ""  # the file that it came from, if any


@dataclass(frozen=True)
class Sphere:
    solid: Solid
    centre: Floats
    radius: float
    bulge: float  # how far it stands out of the solid's hull, m
    cell: Floats  # the corners of the part that it holds
    faces: Floats  # of the solid's hull, as rows of normal and offset
