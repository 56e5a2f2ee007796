"""Poses between those that a path stores."""

from ocular_safety.jit import Struct, kernel
from ocular_safety.robots.planar.shape import norm


@kernel
def pose_along(path: Struct, progress: float) -> tuple[float, float, float, float]:
    """x, y, and the cosine and sine of the yaw."""
    index = min(1, path.count - 1)
    while index < path.count - 1 and path.progress[index] < progress:
        index += 1
    start, end = path.poses[max(index - 1, 0)], path.poses[index]
    length = path.progress[index] - path.progress[max(index - 1, 0)]
    left = (path.progress[index] - progress) / length if length > 0.0 else 0.0
    cos, sin = end.cos + left * (start.cos - end.cos), end.sin + left * (start.sin - end.sin)
    x, y, size = end.x + left * (start.x - end.x), end.y + left * (start.y - end.y), norm(cos, sin)
    return x, y, cos / size, sin / size
