"""The path of one way to stop: hold the candidate, then ramp it down, over the floors ahead."""

import math

from ocular_safety.jit import Struct, kernel, shared_kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.flight import follow
from ocular_safety.robots.planar.floor import (
    least_braking,
    speed_bins,
    stretches_under,
    worst_error,
)
from ocular_safety.robots.planar.layout import AHEAD, BACK, MAX_POSES, SKID, SPIN, TANGENT
from ocular_safety.robots.planar.ramps import (
    chord_shares,
    lessen,
    paces_of,
    ramp_rates,
    stop_time,
    time_left,
)
from ocular_safety.robots.planar.shape import norm

# The envelope plans on this share of the braking. The rest absorbs noise without a jolt.
RAMP_SHARE = 0.9
_CALIBRATED_SHARE = 0.95  # where the allowance for error holds a reserve as well
LEAST_PAD = 0.02  # m, kept on all sides at any speed
_EXTENSION = 0.03  # m of the margin that a slow robot keeps only in its direction of travel
_CHORD_ERROR = 0.002  # m between the true path and the polyline that stands for it
_FLOOR_RESOLUTION = 0.005  # m to which a change of floor is located
_DRIFT_IGNORED = 0.001  # m; below this a creeping robot could not move beside a wall
_ODOMETRY_ERROR, _FRESH = 0.1, 0.1  # of the distance driven on data that is older than this, s
_SCRUB = 1.2  # skid steering drives its wheels as if they stood outside the footprint
_MAX_STEPS = 2000


@kernel
def side_margin(margin: float) -> float:
    """The part of the margin that is kept on all sides at any speed."""
    return min(margin, max(LEAST_PAD, margin - _EXTENSION))


@kernel
def wheel_speed(state: Struct, turn: float) -> float:
    """A bound on what a turn adds to the speed of the wheels on either side."""
    return float(_SCRUB * state.shape.radius * abs(turn))


@kernel
def _small_turn(angle: float) -> tuple[float, float]:
    """The cosine and sine by their series, good to 1e-7 for the turn within one step."""
    squared = angle * angle
    cos = 1.0 - squared * (1 / 2 - squared * (1 / 24 - squared * (1 / 720)))
    return cos, angle * (1.0 - squared * (1 / 6 - squared * (1 / 120 - squared * (1 / 5040))))


@kernel
def _put(path: Struct, x: float, y: float, cos: float, sin: float, progress: float) -> None:
    pose = path.poses[path.count - 1]
    pose.x, pose.y, pose.cos, pose.sin = x, y, cos, sin
    path.progress[path.count - 1] = progress


@shared_kernel
def roll(state: Struct, path: Struct, command: Triple, last_resort: bool) -> bool:
    """Fills in `path` for its manner and side. False if the stop is too long to follow."""
    floor, radius, manner = state.floor, state.shape.radius, path.manner
    is_one_sided = manner in (AHEAD, BACK)
    start = state.committed[2 if is_one_sided else int(manner == TANGENT)]
    x, y, cos, sin = start[0], start[1], start[6], start[7]
    vx, vy, turn = start[3], start[4], start[5]
    cx, cy, cw = command
    share, hold = 1.0, 0.0 if last_resort else state.hold
    if is_one_sided:
        cx, cw = cx + wheel_speed(state, cw) * (1.0 if manner == AHEAD else -1.0), 0.0
        vx, hold = cx if abs(cx) > abs(vx) else vx, hold + state.lag
    top = max(abs(vx), abs(cx)), max(abs(vy), abs(cy)), max(abs(turn), abs(cw))
    bins = speed_bins(floor, top[0], top[1], top[2])
    main = int(state.is_omni and top[1] > top[0])

    path.count, path.drift, path.weakest, path.doubt = 1, 0.0, math.inf, 0
    path.duration = 0.0
    _put(path, x, y, cos, sin, 0.0)
    under = stretches_under(state, x, y, cos, sin)
    counted, braking, drift, was_drifting = 0, (1.0, 1.0, 1.0), 0.0, True
    progress = chord = bend = unit_x = unit_y = unit_turn = shift_x = shift_y = 0.0
    # The calibrated drift is a share of the predicted stop, the part in flight included. It grows
    # no more along the allowance for overshoot, unless that reaches another floor.
    in_flight, predicted = norm(vx, vy) * state.lag, 0.0
    mask, step_limit = under, math.inf
    is_braking, slide_cos, slide_sin = False, cos, sin
    # These change only with the floor, and when the ramp starts.
    rates = ramp_paces = paces = 0.0, 0.0, 0.0
    ramped_on, longest_step, yaw_braking = 0, 0.0, math.inf
    cell_size = floor.cell_size if floor.grid_size > 0 else math.inf

    for _ in range(_MAX_STEPS):
        if mask != counted:
            counted, braking = mask, least_braking(floor, mask, bins)
            _, drift, doubt, stretch = worst_error(floor, mask, bins[main], main)
            path.weakest, path.doubt = min(path.weakest, braking[main]), max(path.doubt, doubt)
            ahead, sideways = max(abs(vx), abs(cx)), max(abs(vy), abs(cy))
            duration = stop_time((ahead, sideways, 0.0), braking) / stretch
            predicted = norm(ahead, sideways) * duration / 2.0
            share = 1.0 if last_resort else min(RAMP_SHARE * stretch, _CALIBRATED_SHARE)
            yaw_braking = math.inf if manner == TANGENT else braking[2]
        dt = hold
        if hold <= 0.0:
            if not is_braking:
                is_braking, slide_cos, slide_sin = True, cos, sin
                if manner == SPIN:
                    vx = vy = cx = cy = 0.0
                elif manner == TANGENT:
                    kept_x, kept_y = chord_shares(top[0], top[1], braking)
                    vx, vy, cx, cy = vx * kept_x, vy * kept_y, cx * kept_x, cy * kept_y
                    turn = cw = 0.0
                elif manner == SKID and abs(turn) > abs(cw) and norm(cx, cy) > 0.0:
                    cw = turn
            if ramped_on != mask:
                ramped_on, rates = mask, ramp_rates((cx, cy, cw), braking, manner, share)
                ramp_paces, paces = paces_of(rates), paces_of((braking[0], braking[1], yaw_braking))
                longest_step = stop_time(top, braking) / 6.0
            dt = max(time_left((vx, vy, turn), paces), time_left((cx, cy, cw), ramp_paces))
            if dt < 1e-7:
                break
            dt = min(dt, longest_step)
        speed, rate = norm(max(abs(vx), abs(cx)), max(abs(vy), abs(cy))), max(abs(turn), abs(cw))
        corner_speed, dt = speed + radius * rate, min(dt, step_limit)
        if dt * corner_speed > cell_size or dt * dt * corner_speed * rate > 8.0 * _CHORD_ERROR:
            dt = min(
                dt, cell_size / corner_speed, math.sqrt(8.0 * _CHORD_ERROR / (corner_speed * rate))
            )

        ends = lessen(cx, rates[0] * dt), lessen(cy, rates[1] * dt), lessen(cw, rates[2] * dt)
        mean_x, next_vx = follow(vx, cx, ends[0], braking[0], dt)
        mean_y, next_vy = follow(vy, cy, ends[1], braking[1], dt)
        mean_turn, next_turn = follow(turn, cw, ends[2], yaw_braking, dt)
        half_cos, half_sin = _small_turn(mean_turn * dt / 2.0)
        mid_cos, mid_sin = cos * half_cos - sin * half_sin, sin * half_cos + cos * half_sin
        if manner != SKID or not is_braking:
            slide_cos, slide_sin = mid_cos, mid_sin
        dx = (slide_cos * mean_x - slide_sin * mean_y) * dt
        dy = (slide_sin * mean_x + slide_cos * mean_y) * dt
        next_cos = mid_cos * half_cos - mid_sin * half_sin
        next_sin = mid_sin * half_cos + mid_cos * half_sin
        travel = norm(dx, dy)
        length = travel + radius * abs(mean_turn) * dt

        # A centimetre of dry floor is worth ten of ice, so close in on any change of floor.
        reached = stretches_under(state, x + dx, y + dy, next_cos, next_sin)
        if reached != under and length > _FLOOR_RESOLUTION:
            step_limit = dt / 2.0
            continue
        if reached | mask != mask:
            mask |= reached
            continue
        mask = under = reached
        step_limit *= 2.0

        x, y, cos, sin = x + dx, y + dy, next_cos, next_sin
        vx, vy, turn = next_vx, next_vy, next_turn
        cx, cy, cw = ends
        hold -= dt
        path.duration += dt
        if length <= 1e-12:
            continue
        is_drifting = predicted > 0.0 or drift == 0.0
        if travel > 0.0:
            path.drift += drift * (travel + in_flight) * is_drifting
            in_flight, predicted = 0.0, predicted - travel * is_braking
            shift = path.side * max(path.drift - _DRIFT_IGNORED, 0.0) / travel
            shift_x, shift_y = -dy * shift, dx * shift

        # Steps that add almost no bend lengthen the last segment, so a straight stop is one.
        pace = dt / length
        heading = mean_x * pace, mean_y * pace, radius * mean_turn * pace
        bend += abs(heading[0] - unit_x) + abs(heading[1] - unit_y) + abs(heading[2] - unit_turn)
        bend += abs(mean_turn) * dt
        unit_x, unit_y, unit_turn = heading
        chord += length
        if path.count == 1 or chord * bend > 4.0 * _CHORD_ERROR or is_drifting != was_drifting:
            if path.count == MAX_POSES - 1:
                return False
            path.count += 1
            chord, bend = length, abs(mean_turn) * dt
        progress, was_drifting = progress + length, is_drifting
        _put(path, x + shift_x, y + shift_y, cos, sin, progress)
    else:
        return False

    extension = 0.0 if last_resort or is_one_sided else state.margin - side_margin(state.margin)
    if not last_resort:
        extension += _ODOMETRY_ERROR * norm(top[0], top[1]) * max(state.age - _FRESH, 0.0)
    if path.count > 1 and extension > 0.0:
        x += shift_x + (slide_cos * unit_x - slide_sin * unit_y) * extension
        y += shift_y + (slide_sin * unit_x + slide_cos * unit_y) * extension
        extra_turn = unit_turn * extension / radius
        turn_cos, turn_sin = math.cos(extra_turn), math.sin(extra_turn)
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
        path.count += int(bend > 0.0)
        _put(path, x, y, cos, sin, progress + extension)
    if state.shape.is_round:
        for pose in path.poses[: path.count]:
            pose.cos, pose.sin = 1.0, 0.0
    return True
