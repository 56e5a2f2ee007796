"""The numbers that tell the built-in model of a floor and a load: the tail of its context.

All but the learned ones are natural logarithms.
"""

from dataclasses import dataclass

NAMES = (
    "grip",  # m/s² that the floor delivers
    "drive",  # m/s² at which the motors speed a wheel up
    "brake",  # m/s² at which they slow it
    "speed_gain",  # the body's speed over the wheels'
    "turn_gain",
    "learned_1",  # weights on the representation that all floors share
    "learned_2",
    "spread",  # the error along a stop, as a share of the speed lost
    "drift",  # and across it
)
GRIP, DRIVE, BRAKE, SPEED_GAIN, TURN_GAIN = range(5)
PHYSICAL, LEARNED = slice(0, 5), slice(5, 7)
SPREAD, DRIFT = 7, 8


@dataclass(frozen=True)
class Estimate:
    """A quantity for people to read."""

    value: float
    std: float
    unit: str
    is_identified: bool  # whether the robot's response has shown it
