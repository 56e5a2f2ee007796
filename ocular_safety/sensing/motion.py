"""One estimate of the robot's motion, from wheels, an IMU and a reference odometry.

Wheels read zero in a skid. So they may raise the speed at once, but lower it only as fast as
braking could have. The IMU says how fast that really is, and the reference resets the estimate.
"""

import bisect
import math
from collections import deque

from ocular_safety.arrays import Floats
from ocular_safety.parameters.robot import GRAVITY
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.motion import Motion
from ocular_safety.records.sensors import Imu, Odometry, Triple
from ocular_safety.robots.planar.poses import advance
from ocular_safety.sensing.frames import Frames, is_rotation, rotation_matrix

_MAX_SPEED = 100.0  # m/s or rad/s
_HISTORY = 4096  # samples
_IMU_TIMEOUT = 0.1  # s
_REFERENCE_TIMEOUT = 0.25  # s
_LEAK = 0.25  # of `robot.braking`: the IMU's bias must not keep a robot at rest sliding for ever
_UNKNOWN = math.nan, math.nan
_SKID = 0.2  # m/s between the wheels and the estimate


def is_plausible(vx: float, vy: float, turn: float) -> bool:
    return abs(vx) + abs(vy) + abs(turn) <= _MAX_SPEED


def _coast(speed: float, wheels: float, loss: float) -> float:
    if speed > loss and speed - loss > wheels:
        return speed - loss
    if speed < -loss and speed + loss < wheels:
        return speed + loss
    return wheels


def _in_base(velocity: Triple, mount: Floats | None) -> Triple:
    if mount is None:
        return velocity
    (xx, xy, _, x), (yx, yy, _, y), (_, _, zz, _), _ = mount.tolist()
    turn = velocity[2] * zz
    return (
        xx * velocity[0] + xy * velocity[1] + turn * y,
        yx * velocity[0] + yy * velocity[1] - turn * x,
        turn,
    )


class MotionEstimator:
    def __init__(self, parameters: Parameters, frames: Frames) -> None:
        self._frames = frames
        self.configure(parameters)
        self.forget()

    def configure(self, parameters: Parameters) -> None:
        ahead, sideways, turning = parameters.robot.braking
        self._worst_braking = ahead, sideways if parameters.robot.kind == "omni" else ahead, turning
        self.braking: Triple = self._worst_braking  # on the present floor, if that is known
        self._timeout = parameters.longest_timeout
        self._any_slope = 0.0, 0.0, GRAVITY * math.sin(parameters.robot.max_slope)

    def forget(self) -> None:
        self.latest = Motion(-math.inf, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))
        # Bare numbers, since each kept tuple brings the garbage collector's next pause nearer.
        self._stamps: list[float] = []  # of the estimates before the latest
        self._history: list[float] = []  # their positions and velocities, six numbers each
        self._readings = deque[tuple[float, Triple, Triple]](maxlen=256)  # stamp, wheels, losses
        # The latest readings, in the base frame. No IMU, no acceleration.
        self.wheels: Triple = (0.0, 0.0, 0.0)
        self.reference: tuple[float, Triple] = -math.inf, (0.0, 0.0, 0.0)
        self.acceleration: tuple[float, float] | None = None
        self._gyro_stamp = -math.inf
        self._gyro = 0.0
        self._slope: Triple | None = None
        self._accelerations: deque[tuple[float, float]] = deque(maxlen=256)

    @property
    def is_guessing(self) -> bool:
        """Whether the robot may be skidding, and nothing measures how far."""
        if not self._readings or self.latest.stamp - self.reference[0] <= self._timeout:
            return False
        return math.dist(self.latest.velocity[:2], self.wheels[:2]) > _SKID

    def on_wheels(self, odometry: Odometry) -> None:
        # Wheel odometry often names a frame on the floor below the base, without any TF for it.
        self.on_velocity(odometry.stamp, _in_base(odometry.velocity, self._mount(odometry.frame)))

    def on_velocity(self, stamp: float, wheels: Triple) -> None:
        previous = self.latest
        if stamp < previous.stamp:
            return
        elapsed = stamp - previous.stamp
        slowing, slope = self.braking, self._any_slope
        if stamp - self._gyro_stamp <= _IMU_TIMEOUT:
            wheels, slowing = (wheels[0], wheels[1], self._gyro), self._slowing_felt()
            slope = self._slope or slope
        else:
            self.acceleration = None
        self.wheels = wheels
        losses = slowing[0] * elapsed, slowing[1] * elapsed, slowing[2] * (elapsed + 1e-9)
        vx, vy, turn = previous.velocity
        velocity = (
            _coast(vx, wheels[0], losses[0]),
            _coast(vy, wheels[1], losses[1]),
            _coast(turn, wheels[2], losses[2]),
        )
        mean = (vx + velocity[0]) / 2.0, (vy + velocity[1]) / 2.0, (turn + velocity[2]) / 2.0
        driven = elapsed
        if elapsed > self._timeout:
            driven = self._timeout if self._readings else 0.0
        position = advance(previous.position, mean, driven)
        age = stamp - self.reference[0]
        over_ground = _UNKNOWN if age > _REFERENCE_TIMEOUT else self._over_ground(age)
        self.latest = Motion(stamp, position, velocity, slope, over_ground)
        self._readings.append((stamp, wheels, losses))
        if elapsed < math.inf:
            self._stamps.append(previous.stamp)
            self._history += previous.position + previous.velocity
            if len(self._stamps) > 2 * _HISTORY:
                del self._stamps[:_HISTORY], self._history[: 6 * _HISTORY]

    def on_imu(self, imu: Imu) -> None:
        mount = self._frames.mount(imu.frame)
        if mount is None or not math.isfinite(sum(imu.angular_velocity) + sum(imu.acceleration)):
            return
        if imu.stamp > self.latest.stamp + self._timeout:
            return
        self._gyro_stamp, self._gyro = imu.stamp, float(mount[2, :3] @ imu.angular_velocity)
        # Without an orientation, a slope cannot be told from braking.
        if imu.orientation is not None and is_rotation(imu.orientation):
            gravity = GRAVITY * rotation_matrix(imu.orientation)[2]
            ax, ay = mount[:2, :3] @ (imu.acceleration - gravity)
            self._accelerations.append((float(ax), float(ay)))
            uphill_x, uphill_y = mount[:2, :3] @ gravity
            self._slope = -float(uphill_x), -float(uphill_y), 0.0

    def on_reference(self, odometry: Odometry) -> None:
        mount = self._mount(odometry.frame)
        is_usable = (
            (mount is not None or not odometry.frame)
            and is_plausible(*odometry.velocity)
            and odometry.stamp > self.reference[0]
            and abs(self.latest.stamp - odometry.stamp) <= self._timeout
        )
        if not is_usable:
            return
        self.reference = odometry.stamp, _in_base(odometry.velocity, mount)
        since = [reading for reading in self._readings if reading[0] > odometry.stamp]
        vx, vy, turn = self.reference[1]
        for _, wheels, losses in since or [(0.0, self.wheels, (0.0, 0.0, 0.0))]:
            vx, vy, turn = map(_coast, (vx, vy, turn), wheels, losses)
        self.latest.velocity = vx, vy, turn

    def remembers(self, stamp: float) -> bool:
        """Whether `position_at` knows this time, give or take `source_timeout`."""
        first = self._stamps[0] if self._stamps else self.latest.stamp
        return first - self._timeout <= stamp <= self.latest.stamp + self._timeout

    def position_at(self, stamp: float) -> Triple:
        known, position, velocity = self.latest.stamp, self.latest.position, self.latest.velocity
        if stamp == known:
            return position
        if stamp < known and (index := bisect.bisect(self._stamps, stamp)) < len(self._stamps):
            x, y, yaw, vx, vy, turn = self._history[6 * index : 6 * index + 6]
            known, position, velocity = self._stamps[index], (x, y, yaw), (vx, vy, turn)
        offset = stamp - known
        if abs(offset) > self._timeout:
            offset = math.copysign(self._timeout, offset)
        return advance(position, velocity, offset)

    def _mount(self, frame: str) -> Floats | None:
        return self._frames.mount(frame) if frame else None

    def _over_ground(self, age: float) -> tuple[float, float]:
        """The reference's velocity, carried through its `age` by the IMU."""
        vx, vy, turn = self.reference[1]
        ax, ay = self.acceleration or (-turn * vy, turn * vx)
        return vx + (ax + turn * vy) * age, vy + (ay - turn * vx) * age

    def _slowing_felt(self) -> Triple:
        if self._accelerations:
            ax, ay = zip(*self._accelerations, strict=True)
            self.acceleration = sum(ax) / len(ax), sum(ay) / len(ay)
            self._accelerations.clear()
        if self.acceleration is None:
            return self.braking[0], self.braking[1], math.inf
        vx, vy, turn = self.latest.velocity
        ahead = -(self.acceleration[0] + turn * vy) * math.copysign(1.0, vx)
        sideways = -(self.acceleration[1] - turn * vx) * math.copysign(1.0, vy)
        worst = self._worst_braking
        return max(ahead, _LEAK * worst[0]), max(sideways, _LEAK * worst[1]), math.inf
