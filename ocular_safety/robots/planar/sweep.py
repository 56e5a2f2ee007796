"""Finds where the footprint, moving along each path, first comes too near a point.

In the robot's frame each point moves along a polyline, so the test is a ray cast against the
padded footprint, and nothing can slip between two poses. Only the points in a box around all the
paths are cast, a batch at a time, in loops without branches that the compiler vectorises.
"""

import math

from ocular_safety.jit import Struct, Structs, kernel
from ocular_safety.robots.planar.layout import BATCH, CHUNK
from ocular_safety.robots.planar.shape import (
    cast,
    edge_at,
    into,
    meets_edge,
    misses_box,
    norm,
    signed_distance,
)

_ROUNDING = 1e-6  # m

Box = tuple[float, float, float, float]  # its middle, and half its length and width


@kernel
def _box_around(state: Struct, pad: float) -> Box:
    """Holds all that any path sweeps, in the frame of the first path's start."""
    frame, box = state.paths[0].poses[0], state.shape.box
    middle_x, middle_y = (box[0] + box[1]) / 2.0, (box[2] + box[3]) / 2.0
    half_x, half_y = (box[1] - box[0]) / 2.0, (box[3] - box[2]) / 2.0
    low_x = low_y = math.inf
    high_x = high_y = -math.inf
    turn = length = 0.0
    for path in state.paths[: state.path_count]:
        for index in range(path.count):
            pose, before = path.poses[index], path.poses[max(index - 1, 0)]
            cos = frame.cos * pose.cos + frame.sin * pose.sin
            sin = frame.cos * pose.sin - frame.sin * pose.cos
            x, y = into(frame, pose.x, pose.y)
            x, y = x + cos * middle_x - sin * middle_y, y + sin * middle_x + cos * middle_y
            ahead = abs(cos) * half_x + abs(sin) * half_y
            aside = abs(sin) * half_x + abs(cos) * half_y
            low_x, high_x = min(low_x, x - ahead), max(high_x, x + ahead)
            low_y, high_y = min(low_y, y - aside), max(high_y, y + aside)
            turn = max(turn, (pose.cos - before.cos) ** 2 + (pose.sin - before.sin) ** 2)
            length = max(length, (pose.x - before.x) ** 2 + (pose.y - before.y) ** 2)
    # Between two poses, a turning footprint bulges out of their boxes by less than this.
    pad += math.sqrt(turn) * (state.shape.radius + pad + math.sqrt(length)) / 2.0
    return (
        (low_x + high_x) / 2.0,
        (low_y + high_y) / 2.0,
        (high_x - low_x) / 2.0 + pad,
        (high_y - low_y) / 2.0 + pad,
    )


@kernel
def _is_within(frame: Struct, box: Box, x: float, y: float, reach: float) -> bool:
    x, y = into(frame, x, y)
    return (abs(x - box[0]) <= box[2] + reach) & (abs(y - box[1]) <= box[3] + reach)


@kernel
def _set_clearances(shape: Struct, batch: Struct, start: Struct) -> None:
    """A point that is nearer than its pad already may stay as near, but come no nearer."""
    near = 0
    for lane in range(BATCH):
        x, y = into(start, batch.x[lane], batch.y[lane])
        batch.clearance[lane] = batch.pad[lane]
        near += not misses_box(shape, x, y, x, y, batch.pad[lane])
    for lane in range(batch.count if near else 0):
        x, y = into(start, batch.x[lane], batch.y[lane])
        if not misses_box(shape, x, y, x, y, batch.pad[lane]):
            batch.clearance[lane] = min(batch.pad[lane], signed_distance(shape, x, y) - _ROUNDING)


@kernel
def _aim_rays(shape: Struct, batch: Struct, start: Struct, end: Struct) -> bool:
    """How each point moves past the robot. False if none comes near."""
    near = 0
    for lane in range(BATCH):
        x0, y0 = into(start, batch.x[lane], batch.y[lane])
        x1, y1 = into(end, batch.x[lane], batch.y[lane])
        batch.ray_x[lane], batch.ray_y[lane] = x0, y0
        batch.ray_dx[lane], batch.ray_dy[lane] = x1 - x0, y1 - y0
        batch.hit[lane] = math.inf
        near += not misses_box(shape, x0, y0, x1, y1, batch.pad[lane])
    return near > 0


@kernel
def _ray(batch: Struct, lane: int) -> tuple[float, float, float, float]:
    return batch.ray_x[lane], batch.ray_y[lane], batch.ray_dx[lane], batch.ray_dy[lane]


@kernel
def _cast_rays(shape: Struct, batch: Struct, path: Struct, segment: int) -> None:
    for index in range(shape.edge_count):
        edge = edge_at(shape, index)
        for lane in range(BATCH):
            x, y, dx, dy = _ray(batch, lane)
            on_side, on_corner = meets_edge(edge, x, y, dx, dy, batch.clearance[lane])
            batch.hit[lane] = min(batch.hit[lane], on_side, on_corner)
    length = path.progress[segment + 1] - path.progress[segment]
    first_right = first_left = -1
    for lane in range(batch.count):
        if batch.hit[lane] <= 1.0:
            x, y, dx, dy = _ray(batch, lane)
            if y * dx - x * dy < 0.0:
                if first_left < 0 or batch.hit[lane] < batch.hit[first_left]:
                    first_left = lane
            elif first_right < 0 or batch.hit[lane] < batch.hit[first_right]:
                first_right = lane
    for side, lane in enumerate((first_right, first_left)):
        contact, progress = path.contacts[side], path.progress[segment] + batch.hit[lane] * length
        if lane >= 0 and progress < contact.progress:
            x, y, dx, dy = _ray(batch, lane)
            _, normal_x, normal_y = cast(shape, x, y, dx, dy, batch.clearance[lane])
            contact.progress, contact.x, contact.y = progress, batch.x[lane], batch.y[lane]
            contact.normal_x, contact.normal_y = normal_x, normal_y
            contact.approach = -(normal_x * dx + normal_y * dy) / length


@kernel
def _sweep_batch(state: Struct) -> None:
    shape, batch = state.shape, state.batch
    low_x = high_x = batch.x[0]
    low_y = high_y = batch.y[0]
    pad = 0.0
    for lane in range(batch.count):
        low_x, high_x = min(low_x, batch.x[lane]), max(high_x, batch.x[lane])
        low_y, high_y = min(low_y, batch.y[lane]), max(high_y, batch.y[lane])
        pad = max(pad, batch.pad[lane])
    for lane in range(batch.count, BATCH):
        batch.pad[lane] = -math.inf  # so that what an earlier batch left here misses
    x, y = (low_x + high_x) / 2.0, (low_y + high_y) / 2.0
    reach = norm(high_x - low_x, high_y - low_y) / 2.0 + pad
    for path in state.paths[: state.path_count]:
        has_clearances = False
        x1, y1 = into(path.poses[0], x, y)
        for segment in range(path.count - 1):
            if path.progress[segment] > first_contact(path):
                break
            x0, y0, end = x1, y1, path.poses[segment + 1]
            x1, y1 = into(end, x, y)
            if misses_box(shape, x0, y0, x1, y1, reach):
                continue
            if _aim_rays(shape, batch, path.poses[segment], end):
                if not has_clearances:
                    _set_clearances(shape, batch, path.poses[0])
                    has_clearances = True
                _cast_rays(shape, batch, path, segment)
    batch.count = 0


@kernel
def first_contact(path: Struct) -> float:
    """Its progress after a `sweep`; infinite if the path is clear."""
    return float(min(path.contacts[0].progress, path.contacts[1].progress))


@kernel
def sweep(state: Struct, sources: Structs, pad: float, gaps: float) -> None:
    """Leaves each path's first contact on either side in its `contacts`.

    A contact is a point within `pad`, plus `gaps` times its gap to the next beam.
    """
    for path in state.paths[: state.path_count]:
        path.contacts[0].progress = path.contacts[1].progress = math.inf
    frame, box, batch = state.paths[0].poses[0], _box_around(state, max(pad, 0.0)), state.batch
    for source in sources:
        chunks = source.chunks
        for chunk in range((source.count + CHUNK - 1) // CHUNK):
            if not _is_within(frame, box, chunks[chunk, 0], chunks[chunk, 1], chunks[chunk, 2]):
                continue
            for index in range(chunk * CHUNK, min((chunk + 1) * CHUNK, source.count)):
                x, y, gap = source.x[index], source.y[index], gaps * source.gap[index]
                batch.x[batch.count], batch.y[batch.count] = x, y
                batch.pad[batch.count] = pad + gap
                batch.count += _is_within(frame, box, x, y, gap)
                if batch.count == BATCH:
                    _sweep_batch(state)
    if batch.count > 0:
        _sweep_batch(state)
