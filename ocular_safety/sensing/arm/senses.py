"""All that an arm's filter senses, and how fresh and sound each input is."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.records.arm_view import ArmView
from ocular_safety.records.joints import JointMotion, JointState, Wrench
from ocular_safety.records.sensors import MAX_CLOUD_POINTS, Cloud
from ocular_safety.robots.arm.layout import MAX_BALLS, POSE
from ocular_safety.robots.arm.robot import Arm
from ocular_safety.robots.arm.rows import back_off
from ocular_safety.robots.kind import call_each_method
from ocular_safety.sensing.arm.balls import store_points
from ocular_safety.sensing.arm.clouds import pose_arm, read_cloud, renew
from ocular_safety.sensing.arm.contact import Contact
from ocular_safety.sensing.arm.depths import depth_map
from ocular_safety.sensing.arm.free_space import see
from ocular_safety.sensing.arm.joints import JointHistory, checked, matched
from ocular_safety.sensing.frames import Frames
from ocular_safety.sensing.health import Health

_AT_REST = 0.02  # rad/s or m/s
_TOO_MANY = f"the obstacles fill over {MAX_BALLS:,} voxels"
_ROWS = f"needs up to {MAX_CLOUD_POINTS:,} rows of x, y, z"
_SAME_TURN = 0.02  # s for which the wrench's frame is taken not to turn


class ArmSenses:
    def __init__(self, parameters: ArmParameters) -> None:
        self.robot, self.frames = Arm(parameters), Frames(parameters.base_frame_id)
        self.motion, self._poses = JointHistory(self.robot.axes), np.zeros(1, POSE)
        self._joints, self.wrench = Health("joint states"), Health("wrench")
        self.clouds = {name: Health(name) for name in parameters.sources}
        has_wrench = bool(parameters.contact.wrench_topic)
        self.health = [self._joints, *self.clouds.values(), *[self.wrench] * has_wrench]
        self._turn: tuple[float, Floats] = -math.inf, np.eye(3)
        self.configure(parameters)

    def configure(self, parameters: ArmParameters) -> None:
        self._parameters, self.contact = parameters, Contact(parameters.contact, parameters.risk)
        self.robot.states["force_limit"] = self.contact.force_limit
        self.robot.states["stiffness"] = self.contact.stiffness
        for health in self.health:
            own = parameters.sources.get(health.name)
            fixed = (own and own.source_timeout) or parameters.source_timeout
            health.set_timeout(fixed, parameters.max_source_timeout)

    def on_joint_state(self, now: float, state: JointState) -> None:
        health = self._joints
        try:
            motion = matched(self._parameters.robot.joints, state)
        except InputError as error:
            health.problem = str(error)
            return
        if motion is None:
            if now - health.stamp > health.timeout:
                health.problem = "no message names a joint of robot.joints"
        elif health.is_current(now, state.stamp):
            position, velocity = motion.values.tolist()
            if not health.is_frozen(now, position, max(map(abs, velocity)) > _AT_REST):
                self.motion.add(motion)
                health.accept(now, state.stamp)

    def on_velocity(self, now: float, velocity: ArrayLike) -> None:
        values, axes = np.array(velocity, dtype=float, order="C"), self.robot.axes
        if values.shape != (2, axes):
            needs = f"{axes} positions and {axes} velocities"
            raise InputError(f"velocity needs {needs}, not the shape {values.shape}")
        try:
            self.motion.add(checked(JointMotion(now, values)))
            self._joints.accept(now, now)
        except InputError as error:
            self._joints.problem = str(error)

    def on_points(self, now: float, points: ArrayLike) -> None:
        """Rows of x, y, z and maybe a radius. The caller vouches that all other space is free."""
        given = np.array(points, dtype=float, order="C")
        if given.size == 0:
            given = np.empty((0, 3))
        if given.ndim != 2 or not 3 <= given.shape[1] <= 4 or len(given) > MAX_CLOUD_POINTS:
            raise InputError(f"points {_ROWS}, not the shape {given.shape}")
        if not self.clouds:
            if len(given):
                raise InputError("points need a name in observation_sources")
            return
        valid, fits = store_points(self.robot.states, self.robot.sources, given)
        for health in self.clouds.values():
            health.accept(now, now)
            if not fits or (len(given) and not valid):
                health.problem = "every point is NaN" if fits else _TOO_MANY

    def on_scan(self, now: float, source: str, cloud: Cloud | ArmView) -> None:
        if source not in self.clouds:
            raise InputError(f"{source} is not in observation_sources")
        health = self.clouds[source]
        if not health.is_current(now, cloud.stamp):
            return
        with _reading(health, now, cloud.stamp):
            self._store(source, self.view_of(source, cloud) if isinstance(cloud, Cloud) else cloud)

    def view_of(self, source: str, cloud: Cloud) -> ArmView:
        """The work that grows with the number of points, which another process can do."""
        if cloud.problem:
            raise InputError(cloud.problem)
        if cloud.points.shape[1:] != (3,) or len(cloud.points) > MAX_CLOUD_POINTS:
            raise InputError(f"a cloud {_ROWS}")
        if not cloud.stamp - self._joints.stamp <= self._joints.timeout:
            raise InputError("the arm cannot be taken out of it without joint states")
        parameters, motion, stamp = self._parameters, self.motion, float(cloud.stamp)
        own, depths = parameters.sources[source], depth_map(parameters.cloud_resolution)
        mount = np.array(self._mount(cloud.frame, stamp)[None, :3], order="C")
        joints = np.array([motion.position_at(stamp), motion.before(stamp).values[1]])
        valid, balls = read_cloud(
            self.robot.states,
            self._poses,
            depths,
            mount,
            np.require(cloud.points.T, np.float32, ("C", "W", "A")),
            joints,
            parameters.body_padding,
            parameters.cloud_resolution,
            own.min_range,
        )
        if not (valid or own.invalid_is_free):
            raise InputError("no point is valid; if that means no return, set invalid_is_free")
        return ArmView(stamp, self.frames.base, mount, joints[0], balls, depths)

    def _store(self, source: str, view: ArmView) -> None:
        robot, number = self.robot, list(self.clouds).index(source)
        if view.problem or len(view.joints) != robot.axes:
            raise InputError(view.problem or "it was reduced for another arm")
        no_return = -math.inf if self._parameters.sources[source].invalid_is_free else math.inf
        arm, depths, mount = (robot.states, self._poses), view.depths, view.mount
        pose_arm(*arm, view.joints)
        if not renew(*arm, robot.sources, number, view.balls, depths, mount, no_return, view.stamp):
            raise InputError(_TOO_MANY)
        see(*arm, depths, mount, no_return, view.stamp)

    def on_wrench(self, now: float, wrench: Wrench) -> None:
        if not self.wrench.is_current(now, wrench.stamp):
            return
        with _reading(self.wrench, now, wrench.stamp):
            if not math.isfinite(math.hypot(*wrench.force)):
                raise InputError("the force is not finite")
            if abs(now - self._turn[0]) > _SAME_TURN:
                self._turn = now, self._mount(wrench.frame or self.frames.base, None)[:3, :3]
            force, state = self._turn[1] @ wrench.force, self.robot.states[0]
            tool = self.robot.body.tool_at(self.motion.position_at(wrench.stamp))[0]
            self.contact.update(tool, force)
            state["force"], state["forced_at"] = force, tool
            state["stiffness"] = self.contact.stiffness

    def forget(self) -> None:
        for part in (self.frames, self.motion, self.robot, self.contact):
            part.forget()
        for health in self.health:
            health.forget()

    def _mount(self, frame: str, stamp: float | None) -> Floats:
        mount = self.frames.mount(frame, stamp)
        if mount is None:
            raise InputError(f"TF does not connect frame '{frame}' to '{self.frames.base}'")
        return mount


@contextlib.contextmanager
def _reading(health: Health, now: float, stamp: float) -> Iterator[None]:
    try:
        yield
        health.accept(now, stamp)
    except InputError as error:
        health.problem = str(error)


def compile_kernels(senses: ArmSenses) -> None:
    senses.on_velocity(0.0, np.zeros((2, senses.robot.axes)))
    for name in list(senses.clouds)[:1]:
        senses.on_scan(0.0, name, Cloud(0.0, senses.frames.base, np.ones((2, 3))))
        senses.on_points(0.0, [[1.0, 0.0, 0.0]])
    senses.robot.bind_kernels()
    call_each_method(senses.robot, senses.motion.latest)
    back_off(senses.robot.states, np.zeros(senses.robot.axes))
    senses.forget()
