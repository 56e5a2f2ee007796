"""Checks one link against the obstacles, from coarse to fine."""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.kinematics import Point, row_of
from ocular_safety.robots.arm.layout import OBSTACLE
from ocular_safety.robots.arm.slack import aim_at_ball, judge, lowest
from ocular_safety.robots.arm.stopping import is_inside

_CONTENDING = 0.08  # m beyond the nearest cluster so far, within which another may give a row

Box = tuple[Point, Point]  # its middle, and half its size


@kernel
def box_of(state: Struct, index: int) -> Box:
    """As a tuple, which stays in registers through a loop over obstacles."""
    (x0, y0, z0), (x1, y1, z1) = row_of(state.boxes[index], 0), row_of(state.boxes[index], 1)
    middle = 0.5 * (x0 + x1), 0.5 * (y0 + y1), 0.5 * (z0 + z1)
    return middle, (x1 - middle[0], y1 - middle[1], z1 - middle[2])


@kernel
def gap_to_box(box: Box, at: Point) -> float:
    """The squared distance."""
    middle, half = box
    x = max(0.0, abs(at[0] - middle[0]) - half[0])
    y = max(0.0, abs(at[1] - middle[1]) - half[1])
    z = max(0.0, abs(at[2] - middle[2]) - half[2])
    return x * x + y * y + z * z


@kernel
def counts(state: Struct, sphere: int, at: Point, pad: float) -> bool:
    """Whether a point is within `pad` of a sphere's box, and may not be touched."""
    if gap_to_box(box_of(state, sphere), at) >= pad * pad:
        return False
    may_touch = state.is_in_region and state.chain.links[sphere] == state.chain.joints
    return not (may_touch and is_inside(state.region, *at))


@kernel
def _squared(state: Struct, sphere: int, at: Point) -> float:
    x, y, z = row_of(state.pose.centres, sphere)
    return (at[0] - x) ** 2 + (at[1] - y) ** 2 + (at[2] - z) ** 2


@kernel
def _cluster_is_clear(
    state: Struct, source: Struct, cluster: int, sphere: int, margin: float
) -> bool:
    start, end, balls = source.starts[cluster], source.starts[cluster + 1], source.balls
    if end - start > 1:
        at, radius = row_of(source.clusters, cluster), source.clusters[cluster, 3]
        if lowest(state, aim_at_ball(state, OBSTACLE, sphere, 0, at, radius, margin)) >= margin:
            return True
    for ball in range(start, end):
        at, radius = row_of(balls, ball), balls[ball, 3]
        if counts(state, sphere, at, state.pads[sphere] + margin + radius):
            row = aim_at_ball(state, OBSTACLE, sphere, 0, at, radius, margin)
            if lowest(state, row) < margin and not judge(state, row):
                return False
    return True


@kernel
def _judge_nearest(state: Struct, source: Struct, cluster: int, sphere: int, margin: float) -> None:
    balls, pad, nearest, least = source.balls, state.pads[sphere] + margin, -1, math.inf
    for ball in range(source.starts[cluster], source.starts[cluster + 1]):
        at = row_of(balls, ball)
        squared = _squared(state, sphere, at)
        if squared < least and counts(state, sphere, at, pad + balls[ball, 3]):
            nearest, least = ball, squared
    if nearest >= 0:
        at, radius = row_of(balls, nearest), balls[nearest, 3]
        judge(state, aim_at_ball(state, OBSTACLE, sphere, 0, at, radius, margin))


@kernel
def _gather_near(source: Struct, box: Box, pad: float) -> int:
    """Lists the clusters within `pad` of a box in `source.near`, and returns how many."""
    clusters, near, count = source.clusters, source.near, 0
    for cluster in range(source.cluster_count):
        if gap_to_box(box, row_of(clusters, cluster)) < (pad + clusters[cluster, 3]) ** 2:
            near[count] = cluster
            count += 1
    return count


@kernel
def link_is_clear(state: Struct, sources: Structs, link: int, margin: float, holds: bool) -> bool:
    """While all holds, every ball is checked. After that only good rows are looked for."""
    boxes, pads, whole, pad = state.boxes, state.pads, state.chain.spheres, 0.0
    first, last = state.chain.starts[link], state.chain.starts[link + 1]
    for axis in range(3):
        boxes[whole, 0, axis], boxes[whole, 1, axis] = math.inf, -math.inf
        for sphere in range(first, last):
            boxes[whole, 0, axis] = min(boxes[whole, 0, axis], boxes[sphere, 0, axis])
            boxes[whole, 1, axis] = max(boxes[whole, 1, axis], boxes[sphere, 1, axis])
            pad = max(pad, pads[sphere] + margin)
    for source in sources:
        clusters, near = source.clusters, source.near
        count = _gather_near(source, box_of(state, whole), pad) if first < last else 0
        for sphere in range(first, last if count else first):
            closest, box, reach = math.inf, box_of(state, sphere), pads[sphere] + margin
            for index in range(count):
                cluster = near[index]
                at = row_of(clusters, cluster)
                if gap_to_box(box, at) >= (reach + clusters[cluster, 3]) ** 2:
                    continue
                if holds and _cluster_is_clear(state, source, cluster, sphere, margin):
                    continue
                holds, distance = False, math.sqrt(_squared(state, sphere, at))
                closest = min(closest, distance)
                if distance < closest + _CONTENDING:
                    _judge_nearest(state, source, cluster, sphere, margin)
    return holds
