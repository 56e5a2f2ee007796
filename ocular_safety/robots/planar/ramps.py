"""How a velocity ramps down to rest, when each axis has its own braking."""

import math

from ocular_safety.jit import kernel
from ocular_safety.records.sensors import Triple
from ocular_safety.robots.planar.layout import ARC, SKID
from ocular_safety.robots.planar.shape import norm


@kernel
def stop_time(velocity: Triple, braking: Triple) -> float:
    """How long a stop that keeps its arc takes."""
    travel = norm(velocity[0] / braking[0], velocity[1] / braking[1])
    return max(travel, abs(velocity[2]) / braking[2])


@kernel
def ramp_rates(command: Triple, braking: Triple, manner: int, share: float) -> Triple:
    is_joint = manner in (ARC, SKID)
    together = command if is_joint else (command[0], command[1], 0.0)
    rate = share / max(stop_time(together, braking), 1e-12)
    turning = rate * abs(command[2]) if is_joint else share * braking[2]
    return rate * abs(command[0]), rate * abs(command[1]), turning


@kernel
def chord_shares(vx: float, vy: float, braking: Triple) -> tuple[float, float]:
    """What of each speed leads straight to where two axes that brake by themselves end."""
    ahead, sideways = abs(vx) / braking[0], abs(vy) / braking[1]
    longer = max(ahead, sideways, 1e-12)
    return ahead / longer, sideways / longer


@kernel
def lessen(value: float, amount: float) -> float:
    return math.copysign(max(abs(value) - amount, 0.0), value)


@kernel
def paces_of(rates: Triple) -> Triple:
    """The seconds that each unit of speed takes to lose."""
    return (
        1.0 / rates[0] if rates[0] > 0.0 else 0.0,
        1.0 / rates[1] if rates[1] > 0.0 else 0.0,
        1.0 / rates[2] if rates[2] > 0.0 else 0.0,
    )


@kernel
def time_left(velocity: Triple, paces: Triple) -> float:
    return max(
        abs(velocity[0]) * paces[0], abs(velocity[1]) * paces[1], abs(velocity[2]) * paces[2]
    )
