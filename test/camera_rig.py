"""A camera over planted floors, written without the product's geometry."""

import array
import math

import numpy as np
from conftest import SIM
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image

from ocular_safety.conversions.perception import read_image
from ocular_safety.parameters.files import load_parameters
from ocular_safety.records.knowledge import UNSEEN
from ocular_safety.records.sensors import CameraInfo, Command, Odometry, Scan, Transform
from ocular_safety.stack.context_node import ContextNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import CONTEXT, STATUS, Ports

DRY, WET, ICE = 1, 2, 3  # both their labels and their stretches in the demo's bundle
INFO = CameraInfo(0.0, "optical", 240, 180, 130.0, 140.0, 125.0, 85.0)
EYE, PITCH, YAW = (0.2, 0.05, 0.8), 0.7, 0.1
MOUNTS = [
    Transform(
        "base_link", "camera_link", EYE, tuple(Rotation.from_euler("ZY", [YAW, PITCH]).as_quat())
    ),
    Transform("camera_link", "optical", (0.0, 0.0, 0.0), (-0.5, 0.5, -0.5, 0.5)),
]


def three_floors(x, y):
    return np.where(x < 1.2, DRY, np.where(y > 0.3, ICE, WET))


def everywhere(label):
    return lambda x, y: np.full(x.shape, label)


def render(floors, pose=(0.0, 0.0, 0.0), shrink=1):
    """Labels, and depth in metres."""
    rows, columns = (np.mgrid[: INFO.height // shrink, : INFO.width // shrink] + 0.5) * shrink - 0.5
    left, down = (INFO.cx - columns) / INFO.fx, (rows - INFO.cy) / INFO.fy
    depth = EYE[2] / (math.sin(PITCH) + down * math.cos(PITCH))
    ahead = math.cos(PITCH) - down * math.sin(PITCH)
    in_base = complex(*EYE[:2]) + depth * (ahead + 1j * left) * np.exp(1j * YAW)
    ground = complex(*pose[:2]) + in_base * np.exp(1j * pose[2])
    return floors(ground.real, ground.imag), depth


def image_message(pixels, encoding, stamp=0.0, padding=0, frame="optical"):
    message = Image(height=pixels.shape[0], width=pixels.shape[1], encoding=encoding)
    message.header.frame_id, message.is_bigendian = frame, int(pixels.dtype.byteorder == ">")
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(stamp * 1e9), 10**9)
    rows = [row.tobytes() + b"\x7f" * padding for row in pixels]
    message.step, message.data = len(rows[0]), array.array("B", b"".join(rows))
    return message


class Rig:
    """The context node alone or the whole stack, on a robot that moves as it is told."""

    def __init__(self, overrides=None, whole_stack=False):
        self.parameters = load_parameters(SIM, overrides=overrides)
        self.nodes = build_all(self.parameters) if whole_stack else [ContextNode(self.parameters)]
        self.loop, self.ports = Lockstep(self.nodes), Ports(self.parameters)
        self.contexts, self.decisions, self.notes, self.pose = [], [], [], (0.0, 0.0, 0.0)
        for node in self.nodes:
            node.report = self.notes.append
        self.loop.listen(CONTEXT, lambda now, context: self.contexts.append(context))
        self.loop.listen(STATUS, lambda now, status: self.decisions.append(status.decision))
        self.loop.publish(self.ports.tf_static, MOUNTS)
        self.loop.publish(self.ports.camera_info, INFO)
        self.sense((0.0, 0.0, 0.0))

    def sense(self, velocity):
        now = self.loop.now
        for port in (self.ports.odometry, self.ports.reference):
            self.loop.publish(port, Odometry(now, "base_link", self.pose, velocity))
        nothing = Scan(now, "base_link", -math.pi, math.tau / 360, 0.05, 12.0, np.full(360, np.inf))
        self.loop.publish(self.ports.sources["scan"], nothing)

    def show(self, pixels, encoding="mono8", port=None, stamp=None, **options):
        stamp = self.loop.now if stamp is None else stamp
        message = image_message(pixels, encoding, stamp, **options)
        self.loop.publish(port or self.ports.image, read_image(message))

    def drive(self, floors, seconds, speed=0.0, turn=0.0):
        """With an image and a command every 0.1 s. No `floors` means no images."""
        self.sense((speed, 0.0, turn))
        for _ in range(round(seconds * 10)):
            (x, y, yaw), heading = self.pose, self.pose[2] + turn * 0.05
            x, y = x + 0.1 * speed * math.cos(heading), y + 0.1 * speed * math.sin(heading)
            self.pose = x, y, yaw + 0.1 * turn
            self.loop.run_until(self.loop.now + 0.1)
            self.sense((speed, 0.0, turn))
            if floors:
                self.show(render(floors, self.pose, shrink=2)[0].astype(np.uint8))
            command = Command(self.loop.now, np.array([speed, 0.0, turn]))
            self.loop.publish(self.ports.command_in, command)

    def seen(self):
        """The x, y and stretch of each cell in the last context that is not unseen."""
        context = self.contexts[-1]
        i, j = np.nonzero(context.cells != UNSEEN)
        x, y, yaw = context.grid_pose
        in_base = complex(x, y) + (i + 0.5 + 1j * (j + 0.5)) * context.cell_size * np.exp(1j * yaw)
        ground = complex(*self.pose[:2]) + in_base * np.exp(1j * self.pose[2])
        return ground.real, ground.imag, context.cells[i, j]

    def assert_sees(self, floors):
        x, y, stretches = self.seen()
        assert len(stretches) > 300
        assert (stretches == floors(x, y)).mean() > 0.995
        assert self.contexts[-1].familiar[np.unique(stretches)].all()
