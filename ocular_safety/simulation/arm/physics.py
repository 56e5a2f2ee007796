"""An arm's body in PyBullet. Each joint follows a velocity, as far as its torque allows."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pybullet

from ocular_safety.arrays import Floats
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.simulation.arm.description import GRASP, write_loaded
from ocular_safety.simulation.arm.scenes import Scene
from ocular_safety.simulation.physics import GRAVITY

_STEP = 0.005  # s
_RAMP = 20.0  # rad/s² at which a drive changes the speed that it aims for
_AT_LIMIT = 0.001  # rad; PyBullet lets no joint pass its limit
# N m. PyBullet's iiwa has 300 on every joint, and these are KUKA's for the LBR iiwa 14.
_TORQUES = {"lbr_iiwa": (320.0, 320.0, 176.0, 176.0, 110.0, 40.0, 40.0)}
_FLOOR = np.array([[-2.0, -2.0, -0.1], [2.0, 2.0, 0.0]])
_idle_clients: list[int] = []  # connecting takes as long as a run


class ArmPhysics:
    """In a scene without boxes, nothing collides."""

    def __init__(self, parameters: ArmParameters, scene: Scene, gui: bool = False) -> None:
        self._gui, self._hole, self.force = gui, scene.hole, 0.0
        mode = pybullet.GUI if gui else pybullet.DIRECT
        self._client = _idle_clients.pop() if _idle_clients and not gui else pybullet.connect(mode)
        if self._client < 0:
            raise OSError("PyBullet could not start; its window needs a display")
        self._call("setGravity", 0.0, 0.0, -GRAVITY)
        # With the usual 50 iterations, a loaded arm sags although its motors could hold it.
        solver = {"numSolverIterations": 1000, "deterministicOverlappingPairs": 1}
        self._call("setPhysicsEngineParameter", _STEP, **solver)
        # PyBullet works the inertias out from the shapes. The Panda's URDF has only placeholders.
        flags = pybullet.URDF_IGNORE_VISUAL_SHAPES * (not gui)
        flags |= pybullet.URDF_USE_SELF_COLLISION * bool(len(scene.boxes))
        with tempfile.TemporaryDirectory() as folder:
            write_loaded(parameters.robot, scene.payload, file := Path(folder, "arm.urdf"))
            self._arm = arm = self._call("loadURDF", str(file), useFixedBase=True, flags=flags)
        infos = [self._call("getJointInfo", arm, k) for k in range(self._call("getNumJoints", arm))]
        numbers, body = {info[1].decode(): info[0] for info in infos}, body_of(parameters)
        self._joints = [numbers[name] for name in parameters.robot.joints]
        self._payload = numbers[GRASP]
        self._limits = body.limits + np.array([[_AT_LIMIT], [-_AT_LIMIT]])
        self._torques = list(_TORQUES.get(body.model.name, body.model.effortLimit))
        self._links = {-1: 0}  # for each of PyBullet's, how many commanded joints move it
        for info in infos:
            self._links[info[0]] = self._links[info[16]] + (info[0] in self._joints)
            self._call("changeDynamics", arm, info[0], linearDamping=0.0, angularDamping=0.0)
        for (one, inner), (other, outer) in itertools.combinations(self._links.items(), 2):
            if abs(inner - outer) <= 1:
                self._call("setCollisionFilterPair", arm, arm, one, other, 0)
        self._boxes = [self._add_box(box) for box in (*scene.boxes, _FLOOR) if len(scene.boxes)]
        for box in self._boxes:
            self._call("setCollisionFilterPair", arm, box, -1, -1, 0)
        if scene.hole:
            self._call("setCollisionFilterPair", arm, self._boxes[0], self._payload, -1, 0)
        self.place(scene.start)

    def place(self, position: Floats) -> None:
        for joint, value in zip(self._joints, position, strict=True):
            self._call("resetJointState", self._arm, joint, value, 0.0)
        self._aim = np.zeros(len(position))
        self._read()

    def drive(self, velocity: Floats, seconds: float) -> None:
        motors = self._arm, self._joints, pybullet.VELOCITY_CONTROL
        most = _RAMP * _STEP
        for _ in range(round(seconds / _STEP)):
            self._aim = np.minimum(np.maximum(velocity, self._aim - most), self._aim + most)
            aims = {"targetVelocities": self._aim.tolist(), "forces": self._torques}
            self._call("setJointMotorControlArray", *motors, **aims)
            if self._hole:
                push = (0.0, 0.0, self.force), self.tool(), pybullet.WORLD_FRAME
                self._call("applyExternalForce", self._arm, self._payload, *push)
            pybullet.stepSimulation(self._client)
            if self._hole:
                self.force = self._hole.push(self.tool()[2])
        self._read()

    def tool(self) -> Floats:
        return np.array(self._call("getLinkState", self._arm, self._payload, 0, 1)[0])

    def is_touching(self) -> bool:
        return any(point[8] <= 0.0 for point in self._call("getContactPoints", self._arm))

    def is_at_limit(self) -> bool:
        return bool(((self.state[0] < self._limits[0]) | (self.state[0] > self._limits[1])).any())

    def nearest(self) -> tuple[float, int, Floats, Floats]:
        """The distance to the nearest box or the floor, and the link, its point and the way out."""
        found = [self._call("getClosestPoints", self._arm, box, 2.0) for box in self._boxes]
        moving = (each for each in itertools.chain(*found) if self._links[each[3]] > 1)
        point = min(moving, key=lambda each: each[8])
        return point[8], self._links[point[3]], np.array(point[5]), np.array(point[7])

    def gaps(self, to_things: float, to_itself: float, to_limits: float) -> dict[Any, float]:
        """Each clearance that is below its kind's bound: m, m, and rad for the joints."""
        found = [self._call("getClosestPoints", self._arm, box, to_things) for box in self._boxes]
        found += [
            self._call("getClosestPoints", self._arm, self._arm, to_itself, one, other)
            for (one, inner), (other, outer) in itertools.combinations(self._links.items(), 2)
            if abs(inner - outer) > 1
        ]
        points = sorted(itertools.chain(*found), key=lambda point: -point[8])
        spare = enumerate(np.abs(self.state[0] - self._limits).flat)
        gaps: dict[Any, float] = {point[2:5]: point[8] for point in points}
        return gaps | {limit: gap for limit, gap in spare if gap < to_limits}

    def shapes(self) -> dict[int, Floats]:
        """The corners of each link that has a mesh, in the frames of `poses`."""
        return {
            link: np.array(self._call("getMeshData", self._arm, link)[1])
            for link in self._links
            for shape in self._call("getCollisionShapeData", self._arm, link)
            if shape[2] == pybullet.GEOM_MESH
        }

    def poses(self, links: list[int]) -> Floats:
        """[link][x, y, z][rotation, then position]."""
        poses = np.empty((len(links), 3, 4))
        for pose, link in zip(poses, links, strict=True):
            if link < 0:
                position, turn = self._call("getBasePositionAndOrientation", self._arm)
            else:
                position, turn = self._call("getLinkState", self._arm, link, 0, 1)[:2]
            pose[:, :3] = np.reshape(pybullet.getMatrixFromQuaternion(turn), (3, 3))
            pose[:, 3] = position
        return poses

    def close(self) -> None:
        if self._gui:
            self._call("disconnect")
        else:
            self._call("resetSimulation")
            _idle_clients.append(self._client)

    def _call(self, name: str, *arguments: Any, **options: Any) -> Any:
        return getattr(pybullet, name)(*arguments, **options, physicsClientId=self._client)

    def _add_box(self, box: Floats) -> int:
        half = (box[1] - box[0]) / 2.0
        shape = self._call("createCollisionShape", pybullet.GEOM_BOX, halfExtents=half)
        return int(self._call("createMultiBody", 0.0, shape, basePosition=box.mean(axis=0)))

    def _read(self) -> None:
        states = self._call("getJointStates", self._arm, self._joints)
        self.state = np.array([(each[0], each[1], each[3]) for each in states]).T  # with torques
