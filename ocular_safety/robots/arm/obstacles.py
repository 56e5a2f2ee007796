"""Checks one link against the obstacles, from coarse to fine."""

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.arm.layout import OBSTACLE
from ocular_safety.robots.arm.slack import aim_at_ball, judge, lowest
from ocular_safety.robots.arm.stopping import is_inside

_CONTENDING = 0.08  # m beyond the nearest cluster so far, within which another may give a row


@kernel
def _gap(boxes: Floats, index: int, balls: Floats, ball: int) -> float:
    """The squared distance from a box to a ball's centre."""
    squared = 0.0
    for axis in range(3):
        at = balls[ball, axis]
        squared += max(boxes[index, 0, axis] - at, at - boxes[index, 1, axis], 0.0) ** 2
    return squared


@kernel
def _counts(state: Struct, sphere: int, balls: Floats, ball: int) -> bool:
    if _gap(state.boxes, sphere, balls, ball) >= (state.pads[sphere] + balls[ball, 3]) ** 2:
        return False
    may_touch = state.is_in_region and state.chain.links[sphere] == state.chain.joints
    return not (
        may_touch and is_inside(state.region, balls[ball, 0], balls[ball, 1], balls[ball, 2])
    )


@kernel
def _cluster_is_clear(
    state: Struct, source: Struct, cluster: int, sphere: int, margin: float
) -> bool:
    start, end, balls = source.starts[cluster], source.starts[cluster + 1], source.balls
    at = source.clusters[cluster]
    if (
        end - start > 1
        and lowest(state, aim_at_ball(state, OBSTACLE, sphere, 0, at, at[3], margin)) >= margin
    ):
        return True
    for ball in range(start, end):
        if _counts(state, sphere, balls, ball):
            row = aim_at_ball(state, OBSTACLE, sphere, 0, balls[ball], balls[ball, 3], margin)
            if lowest(state, row) < margin and not judge(state, row):
                return False
    return True


@kernel
def _judge_nearest(state: Struct, source: Struct, cluster: int, sphere: int, margin: float) -> None:
    balls, centres, nearest, least = source.balls, state.pose.centres, -1, np.inf
    for ball in range(source.starts[cluster], source.starts[cluster + 1]):
        squared = 0.0
        for axis in range(3):
            squared += (balls[ball, axis] - centres[sphere, axis]) ** 2
        if squared < least and _counts(state, sphere, balls, ball):
            nearest, least = ball, squared
    if nearest >= 0:
        judge(
            state,
            aim_at_ball(state, OBSTACLE, sphere, 0, balls[nearest], balls[nearest, 3], margin),
        )


@kernel
def link_is_clear(state: Struct, sources: Structs, link: int, margin: float, holds: bool) -> bool:
    """While all holds, every ball is checked. After that only good rows are looked for."""
    boxes, pads, whole, pad = state.boxes, state.pads, state.chain.spheres, 0.0
    first, last = state.chain.starts[link], state.chain.starts[link + 1]
    for axis in range(3):
        boxes[whole, 0, axis], boxes[whole, 1, axis] = np.inf, -np.inf
        for sphere in range(first, last):
            boxes[whole, 0, axis] = min(boxes[whole, 0, axis], boxes[sphere, 0, axis])
            boxes[whole, 1, axis] = max(boxes[whole, 1, axis], boxes[sphere, 1, axis])
            pad = max(pad, pads[sphere])
    for source in sources:
        clusters, near, count = source.clusters, source.near, 0
        for cluster in range(source.cluster_count):
            near[count] = cluster
            count += _gap(boxes, whole, clusters, cluster) < (pad + clusters[cluster, 3]) ** 2
        for sphere in range(first, last if count else first):
            closest = np.inf
            for index in range(count):
                cluster = near[index]
                radius = clusters[cluster, 3]
                if _gap(boxes, sphere, clusters, cluster) >= (pads[sphere] + radius) ** 2:
                    continue
                if holds and _cluster_is_clear(state, source, cluster, sphere, margin):
                    continue
                holds, squared = False, 0.0
                for axis in range(3):
                    squared += (clusters[cluster, axis] - state.pose.centres[sphere, axis]) ** 2
                closest = min(closest, np.sqrt(squared))
                if np.sqrt(squared) < closest + _CONTENDING:
                    _judge_nearest(state, source, cluster, sphere, margin)
    return holds
