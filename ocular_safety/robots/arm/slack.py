"""The rule that every clearance obeys, and the few rows that come nearest to breaking it.

Through the stop, a clearance stays at least min(margin, what zero would leave of it). One that the
candidate does not close may instead dip to half the margin, or by a small credit below its present
value, since joints do not keep exactly in step and drag each other.
"""

import math

from ocular_safety.jit import Struct, kernel, shared_kernel
from ocular_safety.robots.arm.kinematics import Point, widen
from ocular_safety.robots.arm.layout import JOINT, ROWS, UNSEEN

ROUNDING = 1e-9  # m
_ALONG = 0.01  # of the fastest that a command of its size could close a clearance
_WORN = 0.8  # of the margin, down to which so slight a closing counts as none
_CREDIT = 0.1  # s of the retreat, up to half the margin
_DRAG = 0.05  # of the clearance, which is the least credit
_TIE = 1e-4  # m; ranks the rows that allow nothing by how far they are broken


@kernel
def aim(
    state: Struct,
    cause: int,
    sphere: int,
    first: int,
    away: Point,
    gap: float,
    margin: float,
) -> Struct:
    """The row of a sphere that is `gap` from a plane whose unit normal is `away`."""
    row, jacobians = state.row, state.pose.jacobians
    row.cause, row.sphere, row.margin = cause, sphere, margin
    row.first, row.last = first, state.chain.links[sphere]
    for joint in range(first, row.last):
        gradient = away[0] * jacobians[sphere, joint, 0] + away[1] * jacobians[sphere, joint, 1]
        row.gradient[joint] = gradient = gradient + away[2] * jacobians[sphere, joint, 2]
        gap -= gradient * state.middle[joint]
    row.clearance = gap
    return row


@kernel
def aim_at_ball(
    state: Struct, cause: int, sphere: int, first: int, at: Point, radius: float, margin: float
) -> Struct:
    centres = state.pose.centres
    x, y, z = centres[sphere, 0] - at[0], centres[sphere, 1] - at[1], centres[sphere, 2] - at[2]
    distance = math.sqrt(x * x + y * y + z * z)
    away = (x / distance, y / distance, z / distance) if distance > 0.0 else (0.0, 0.0, 1.0)
    gap = distance - radius - state.chain.radii[sphere]
    return aim(state, cause, sphere, first, away, gap, margin)


@kernel
def _change(state: Struct, row: Struct, span: Struct) -> float:
    """The least change of the clearance by the end of the stop."""
    flight = beyond = boxed = 0.0
    for joint in range(row.first, row.last):
        gradient, flown = row.gradient[joint], state.flight[joint]
        flight += gradient * flown
        beyond += min(gradient * (span.low[joint] - flown), gradient * (span.high[joint] - flown))
        boxed += min(gradient * span.least[joint], gradient * span.most[joint])
    # The lag is an upper bound, so the commands in flight may have been carried out already.
    return max(min(flight, 0.0) + beyond, boxed)


@kernel
def _bend(state: Struct, row: Struct, span: Struct) -> float:
    move = bend = 0.0
    if row.cause != JOINT:
        for joint in range(row.last - 1, row.first - 1, -1):
            lever, turns = state.pose.levers[row.sphere, joint], state.chain.turns[joint]
            move, bend = widen(move, bend, lever, span.radius[joint], turns)
    return bend


@kernel
def lowest(state: Struct, row: Struct) -> float:
    """A lower bound on the clearance at the end of the stop in `state.span`."""
    return float(row.clearance + _change(state, row, state.span) - _bend(state, row, state.span))


@kernel
def _lowest_for_zero(state: Struct, row: Struct) -> float:
    change = min(_change(state, row, state.zero), 0.0)
    return float(row.clearance + change - _bend(state, row, state.zero))


@kernel
def velocity_of(state: Struct, sphere: int) -> Point:
    """Under the candidate in `state.span`."""
    jacobians, x, y, z = state.pose.jacobians, 0.0, 0.0, 0.0
    for joint in range(state.chain.links[sphere]):
        speed = state.span.velocity[joint]
        x, y = x + jacobians[sphere, joint, 0] * speed, y + jacobians[sphere, joint, 1] * speed
        z += jacobians[sphere, joint, 2] * speed
    return x, y, z


@kernel
def _is_along(state: Struct, row: Struct, opening: float) -> bool:
    steepness = speed = 0.0
    for joint in range(row.first, row.last):
        steepness += row.gradient[joint] ** 2
    for joint in range(state.chain.joints):
        speed += state.span.velocity[joint] ** 2
    tolerance = _ALONG if row.clearance > _WORN * row.margin else 0.0
    return opening**2 <= tolerance**2 * steepness * speed


@kernel
def _creeping_share(state: Struct, row: Struct) -> float:
    """Of the candidate, up to which the row does not apply."""
    if row.cause != UNSEEN:
        return 0.0
    x, y, z = velocity_of(state, row.sphere)
    speed = math.sqrt(x * x + y * y + z * z)
    return float(state.creep / speed) if speed > state.creep else 1.0


@kernel
def slack(state: Struct, row: Struct, is_final: bool) -> float:
    """Negative if the candidate in `state.span` breaks the rule.

    What is not final may yet be steered to close the clearance, so it has to open it to get credit.
    """
    if _creeping_share(state, row) == 1.0:
        return 1.0
    opening, least, for_zero = 0.0, lowest(state, row), row.for_zero
    for joint in range(row.first, row.last):
        opening += row.gradient[joint] * state.span.velocity[joint]
    needed = min(row.margin, for_zero)
    if opening > 0.0 or (is_final and _is_along(state, row, opening)):
        credit = max(min(_CREDIT * opening, 0.5 * row.margin), _DRAG * row.clearance)
        needed = min(needed, 0.5 * row.margin, row.clearance - credit)
    elif for_zero < 0.5 * row.margin or row.clearance < row.margin:
        # Zero may well stop sooner than the bound, so nothing is given away this close.
        least = min(least, for_zero + opening * state.hold)
    return float(least - needed)


@shared_kernel
def judge(state: Struct, row: Struct) -> bool:
    """Whether `row` holds. It is kept if it is among the most urgent, one for each sphere."""
    row.for_zero = _lowest_for_zero(state, row)
    spare, room = slack(state, row, True), max(row.for_zero - row.margin, 0.0) + _TIE
    holds = spare >= -ROUNDING  # NaN does not
    row.urgency = 1.0 + spare if holds else max(room / (room - spare), _creeping_share(state, row))
    rows, place = state.rows, 0
    for index in range(state.row_count):
        if rows[index].sphere == row.sphere and rows[index].cause == row.cause:
            place = index
            break
        if rows[index].urgency > rows[place].urgency:
            place = index
    else:
        if state.row_count < ROWS:
            rows[state.row_count] = row
            state.row_count += 1
            return holds
    if row.urgency < rows[place].urgency:
        rows[place] = row
    return holds
