"""A kind of robot: a cart on a rail between two buffers. It reports a `JointState` of one joint.

robot: {kind: "rail_cart:CART", max_velocity: [2.0], braking: [1.0], latency: 0.1}
rail_length: 5.0
observation_sources: []
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from ocular_safety.arrays import Floats
from ocular_safety.filter.safety_filter import AnyFilter
from ocular_safety.parameters.kinds import Kind
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.joints import JointState
from ocular_safety.records.motion import BrakingTable, Doubt
from ocular_safety.robots.kind import Linearisation
from ocular_safety.sensing.health import Health
from ocular_safety.stack.component import Handler, Port
from ocular_safety.stack.ports import StackPorts

_SPEEDS = "std_msgs/msg/Float64MultiArray"
_SLACK = 1e-3  # m/s, for the solver's tolerance


class CartParameters(StackParameters):
    may_be_empty = ("sources",)
    rail_length: float = Field(ge=0.1, le=1000.0, description="From buffer to buffer, m.")


class Cart:
    """A `Robot`. From a speed v it stops within v * delay + v² / (2 * braking)."""

    axes, doubt = 1, Doubt.UNSEEN

    def __init__(self, parameters: CartParameters) -> None:
        self.linearisation = Linearisation.empty(rows=1, variables=1)
        self.configure(parameters, is_docking=False)
        self.forget()

    def configure(self, parameters: CartParameters, is_docking: bool) -> None:
        self._top_speed = parameters.robot.max_velocity[0]
        self._ends = parameters.margin, parameters.rail_length - parameters.margin

    def use_table(self, table: BrakingTable, context: Any, position: Any) -> None:
        self._braking, self._lag = table.braking.min(), table.lag.max()

    def begin(self, now: float, motion: tuple[float, float, float], hold: float) -> None:
        stamp, self._position, self._speed = motion
        self._delay = now - stamp + hold + self._lag

    def zone(self, command: Floats) -> tuple[float, str]:
        return 1.0, ""

    def limit(self, command: Floats, scale: float) -> tuple[Floats, str]:
        limited = np.clip(scale * command, -self._top_speed, self._top_speed)
        return limited, "" if limited == command else "robot.max_velocity"

    def is_permitted(self, candidate: Floats, command: Floats) -> bool:
        return bool(abs(candidate[0]) <= min(abs(command[0]), self._top_speed))

    def obstruction(self, candidate: Floats, last_resort: bool) -> str:
        return "a buffer" if abs(candidate[0]) > self._safe_speed(candidate) else ""

    def linearise(self, candidate: Floats, may_steer: bool) -> bool:
        """The correction is the change of speed."""
        speed, safe = abs(candidate[0]), self._safe_speed(candidate) - _SLACK
        self.linearisation.gradients[0, 0] = -1.0
        self.linearisation.low[:] = speed - safe, -speed
        self.linearisation.high[:] = math.inf, 0.0
        return safe > 0.0

    def corrected(self, candidate: Floats, correction: Floats) -> Floats:
        return candidate + np.sign(candidate) * correction

    def ramp(self, command: Floats) -> Floats:
        return np.zeros(1)

    def record(self, now: float, output: Floats) -> None:
        """Commands in flight need no record, since `_safe_speed` allows for top speed."""

    def forget(self) -> None:
        self._position = self._speed = self._delay = 0.0

    def stop_paths(self, candidate: Floats) -> list[Floats]:
        stop = candidate * (self._delay + abs(candidate) / (2.0 * self._braking))
        return [np.array([[0.0], stop])]

    def _safe_speed(self, candidate: Floats) -> float:
        way = math.copysign(1.0, candidate[0])
        room = way * (self._ends[way > 0.0] - self._position) - self._top_speed * self._delay
        safe = math.sqrt(2.0 * self._braking * max(room, 0.0))
        return safe if way * self._speed <= safe else 0.0


class CartSenses:
    """A `Sensing`, and its own `Estimator`."""

    def __init__(self, parameters: CartParameters) -> None:
        self.robot, self.motion, self.health = Cart(parameters), self, [Health("joint states")]
        self.latest = 0.0, 0.0, 0.0  # stamp, position and speed
        self.configure(parameters)

    def configure(self, parameters: CartParameters) -> None:
        self.health[0].set_timeout(parameters.source_timeout, parameters.max_source_timeout)

    def position_at(self, stamp: float) -> float:
        return self.latest[1]

    def on_joint_state(self, now: float, state: JointState) -> None:
        values = np.concatenate([state.position, state.velocity])
        is_sound = len(state.position) == len(state.velocity) == 1 and np.isfinite(values).all()
        if is_sound and self.health[0].is_current(now, state.stamp):
            self.latest = state.stamp, *values
            self.health[0].accept(now, state.stamp)

    def on_velocity(self, now: float, velocity: ArrayLike) -> None:
        """From a caller of the library: the position and the speed."""
        position, speed = np.reshape(velocity, (2, 1))
        self.on_joint_state(now, JointState(now, (), position, speed, np.zeros(0)))

    def on_points(self, now: float, points: ArrayLike) -> None:
        """Nothing stands on the rail."""

    def forget(self) -> None:
        self.health[0].forget()


class CartPorts(StackPorts):
    def __init__(self, parameters: CartParameters) -> None:
        super().__init__(parameters, _SPEEDS, _SPEEDS)
        self.joint_states = Port("joint_states", "sensor_msgs/msg/JointState")


def cart_inputs(ports: CartPorts, safety: AnyFilter) -> list[tuple[Port, Handler]]:
    return [(ports.joint_states, safety.in_time(safety.senses.on_joint_state))]


CART = Kind(
    schema=CartParameters,
    senses=f"{__name__}:CartSenses",
    ports=f"{__name__}:CartPorts",
    inputs=f"{__name__}:cart_inputs",
)
