"""Checks every clearance of the arm through a whole stop.

Each is measured from a plane that separates the two bodies in the middle of the stop. It is linear
in the joints there, up to a remainder that `widen` bounds.
"""

import math

from ocular_safety.arrays import Floats
from ocular_safety.jit import Struct, Structs, kernel, lean_kernel
from ocular_safety.robots.arm.kinematics import row_of, widen
from ocular_safety.robots.arm.layout import FORCE, JOINT, SELF, WORKSPACE
from ocular_safety.robots.arm.obstacles import link_is_clear
from ocular_safety.robots.arm.sight import sphere_is_in_sight
from ocular_safety.robots.arm.slack import aim, aim_at_ball, judge, lowest, velocity_of
from ocular_safety.robots.arm.stopping import fill_span

_SPARE_SHARE = 0.1  # of the candidate, beyond what the most urgent row allows
_WORTH_NARROWING = 0.6  # of the share that is being searched


@lean_kernel
def check(states: Structs, sources: Structs, candidate: Floats, margin_share: float) -> int:
    """The cause that objects most, or 0. Leaves the rows that a correction needs in `rows`."""
    state = states[0]
    fill_span(state, candidate, 1.0, state.span)
    margin, self_margin = margin_share * state.margin, margin_share * state.self_margin
    state.row_count, state.searched, state.soonest, chain = 0, math.inf, math.inf, state.chain
    holds = _joints_hold(state) & _force_holds(state)
    moving = chain.spheres - chain.starts[1] if state.sight.is_used else 0
    # From the tool inwards, and the cheapest first. In one loop, `_narrow` is compiled only once.
    for stage in range(-2, chain.joints + moving):
        _narrow(state, candidate, holds)
        if stage == -2:
            holds &= _is_in_workspace(state, margin)
        elif stage == -1:
            holds &= _links_are_apart(state, self_margin)
        elif stage < chain.joints:
            holds = link_is_clear(state, sources, chain.joints - stage, margin, holds)
        else:
            holds = sphere_is_in_sight(state, chain.spheres - 1 - stage + chain.joints, holds)
    return 0 if holds else int(state.rows[_most_urgent(state)].cause)


@kernel
def _most_urgent(state: Struct) -> int:
    worst = 0
    for index in range(state.row_count):
        if state.rows[index].urgency < state.rows[worst].urgency:
            worst = index
    return worst


@kernel
def _narrow(state: Struct, candidate: Floats, holds: bool) -> None:
    """Bounds the spheres' paths.

    Once the candidate has failed, rows are looked for only as far as a correction could go. The
    length of a stop grows with the square of its speed at most.
    """
    share = 1.0
    if not holds:
        share = min(math.sqrt(state.rows[_most_urgent(state)].urgency) + _SPARE_SHARE, 1.0)
    if not share > _WORTH_NARROWING * state.searched:
        state.searched = share
        fill_span(state, candidate, share, state.search)
        _bound_spheres(state, state.search)


@kernel
def _bound_spheres(state: Struct, span: Struct) -> None:
    chain, pose, moves, boxes = state.chain, state.pose, state.moves, state.boxes
    for sphere in range(chain.starts[1], chain.spheres):
        move = bend = x = y = z = half_x = half_y = half_z = 0.0
        for joint in range(chain.links[sphere] - 1, -1, -1):
            lever = pose.levers[sphere, joint]
            move, bend = widen(move, bend, lever, span.radius[joint], chain.turns[joint])
            moves[sphere, joint] = move
            half = 0.5 * (span.most[joint] - span.least[joint])
            shift = span.least[joint] + half - state.middle[joint]
            a, b = pose.jacobians[sphere, joint, 0], pose.jacobians[sphere, joint, 1]
            c = pose.jacobians[sphere, joint, 2]
            x, y, z = x + a * shift, y + b * shift, z + c * shift
            half_x, half_y = half_x + abs(a) * half, half_y + abs(b) * half
            half_z += abs(c) * half
        for axis, (shift, half) in enumerate(((x, half_x), (y, half_y), (z, half_z))):
            boxes[sphere, 0, axis] = pose.centres[sphere, axis] + shift - half
            boxes[sphere, 1, axis] = pose.centres[sphere, axis] + shift + half
        state.pads[sphere] = bend + chain.radii[sphere]


@kernel
def _joints_hold(state: Struct) -> bool:
    chain, span, row, holds = state.chain, state.span, state.row, True
    for joint in range(chain.joints):
        above = state.position[joint] - chain.lower[joint]
        below = chain.upper[joint] - state.position[joint]
        for sign, gap, travel in ((1, above, -span.least[joint]), (-1, below, span.most[joint])):
            if gap - travel < 2.0 * state.joint_margin:
                row.cause, row.sphere, row.margin = JOINT, sign * (joint + 1), state.joint_margin
                row.first, row.last, row.clearance = joint, joint + 1, gap
                row.gradient[joint] = sign
                holds &= judge(state, row)
    return holds


@kernel
def _links_are_apart(state: Struct, margin: float) -> bool:
    """In the inner link's frame, only the joints between the two move the outer one."""
    chain, centres, holds = state.chain, state.pose.centres, True
    for pair in range(chain.pair_count):
        inner, outer = chain.pairs[pair, 0], chain.pairs[pair, 1]
        first, radius, squared = chain.links[inner], chain.apart[pair] - chain.radii[outer], 0.0
        for axis in range(3):
            squared += (centres[outer, axis] - centres[inner, axis]) ** 2
        if squared < (state.moves[outer, first] + chain.apart[pair] + margin) ** 2:
            row = aim_at_ball(
                state, SELF, int(outer), first, row_of(centres, inner), radius, margin
            )
            if lowest(state, row) < margin:
                holds &= judge(state, row)
    return holds


@kernel
def _is_in_workspace(state: Struct, margin: float) -> bool:
    chain, holds = state.chain, True
    for sphere in range(chain.starts[1], chain.spheres):
        for side in range(2):
            for axis in range(3):
                sign, wall = 1.0 - 2.0 * side, state.workspace[side, axis]
                if sign * (state.boxes[sphere, side, axis] - wall) < state.pads[sphere] + margin:
                    away = sign * (axis == 0), sign * (axis == 1), sign * (axis == 2)
                    gap = sign * (state.pose.centres[sphere, axis] - wall) - chain.radii[sphere]
                    holds &= judge(state, aim(state, WORKSPACE, sphere, 0, away, gap, margin))
    return holds


@kernel
def _force_holds(state: Struct) -> bool:
    """The tool may go as far as takes a spring of `stiffness` to the limit.

    That is checked along the tool's motion, and against the force.
    """
    if not state.is_in_region:
        return True
    tool, force, holds = state.chain.spheres, state.force, True
    pressed = force[0] ** 2 + force[1] ** 2 + force[2] ** 2
    for is_motion in (True, False):
        x, y, z = velocity_of(state, tool)
        x, y, z = (-x, -y, -z) if is_motion else (force[0], force[1], force[2])
        length = math.sqrt(x * x + y * y + z * z)
        if length > 0.0:
            away, against, gone = (x / length, y / length, z / length), 0.0, 0.0
            for axis in range(3):
                against += away[axis] * force[axis]
                gone += away[axis] * (state.forced_at[axis] - state.pose.centres[tool, axis])
            room = math.sqrt(max(against**2 + state.force_limit**2 - pressed, 0.0)) - against
            row = aim(state, FORCE + is_motion, tool, 0, away, room / state.stiffness - gone, 0.0)
            holds &= judge(state, row)
    return holds
