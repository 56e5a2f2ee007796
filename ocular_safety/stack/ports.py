"""Every topic of the stack."""

import functools
import pkgutil

from ocular_safety.arrays import Floats
from ocular_safety.conversions.converter import Converter
from ocular_safety.parameters.kinds import kind_of
from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.parameters.sources import SourceParameters
from ocular_safety.plugins import load_plugin
from ocular_safety.records.sensors import Command
from ocular_safety.stack.component import Port

CONTEXT = Port("safety_filter/context", "ocular_safety/msg/Context", "newest")
DYNAMICS = Port("safety_filter/dynamics", "ocular_safety/msg/Dynamics", "newest")
CALIBRATION = Port("safety_filter/calibration", "ocular_safety/msg/Calibration", "latched")
STATUS = Port("safety_filter/status", "ocular_safety/msg/FilterStatus")
TRACKS = Port("safety_filter/tracks", "ocular_safety/msg/Tracks", "newest")
FORECASTS = Port("safety_filter/forecasts", TRACKS.message, "newest")
SETTINGS = Port("safety_filter/settings", "std_msgs/msg/String", "latched")
CLOCK = Port("/clock", "rosgraph_msgs/msg/Clock")

ODOMETRY = "nav_msgs/msg/Odometry"
JOINT_STATE, WRENCH = "sensor_msgs/msg/JointState", "geometry_msgs/msg/WrenchStamped"
COMMAND_TYPES = {False: "geometry_msgs/msg/Twist", True: "geometry_msgs/msg/TwistStamped"}
JOINT_COMMAND_TYPES = {
    "JointJog": "control_msgs/msg/JointJog",
    "Float64MultiArray": "std_msgs/msg/Float64MultiArray",
    "JointTrajectory": "trajectory_msgs/msg/JointTrajectory",
}
SOURCE_TYPES = {
    "scan": "sensor_msgs/msg/LaserScan",
    "pointcloud": "sensor_msgs/msg/PointCloud2",
    "range": "sensor_msgs/msg/Range",
}


def _source_port(name: str, source: SourceParameters) -> Port:
    if not source.converter:
        return Port(source.topic, SOURCE_TYPES[source.type], "newest")
    own: Converter = load_plugin(f"{name}.converter", source.converter, Converter)
    return Port(source.topic, own.message, "newest", functools.partial(own.convert, source.type))


def reduced_ports(parameters: StackParameters, message: str) -> dict[str, Port]:
    """By number, since a source's name need not suit a topic."""
    return {
        name: Port(f"safety_filter/cloud_{number}", message, "newest")
        for number, (name, source) in enumerate(parameters.sources.items())
        if source.type == "pointcloud"
    }


class StackPorts:
    """The topics that the parameters of any kind name. An unused one has an empty name."""

    def __init__(self, parameters: StackParameters, type_in: str, type_out: str) -> None:
        self._frame = parameters.base_frame_id
        self.command_in = Port(parameters.cmd_vel_in_topic, type_in, "newest")
        self.command_out = Port(parameters.cmd_vel_out_topic, type_out)
        self.tf = Port(parameters.tf_topic, "tf2_msgs/msg/TFMessage")
        self.tf_static = Port(parameters.tf_static_topic, "tf2_msgs/msg/TFMessage", "latched")
        self.sources = {
            name: _source_port(name, source) for name, source in parameters.sources.items()
        }
        # By source: what the filter reads instead, where another process reduces it.
        self.reduced: dict[str, Port] = {}
        self.hold = Port(parameters.hold_topic, "std_msgs/msg/Bool")
        self.docking = Port(parameters.docking_topic, "std_msgs/msg/Bool")

    def every(self) -> list[Port]:
        named = [*vars(self).values(), *self.sources.values()]
        return [port for port in named if isinstance(port, Port)]

    def velocity(self, command: Command) -> Floats:
        """One entry an axis. Raises InputError if the command does not say that."""
        return command.velocity

    def command(self, stamp: float, velocity: Floats) -> Command:
        return Command(stamp, velocity, self._frame)


class Ports(StackPorts):
    """Of a wheeled robot."""

    def __init__(self, parameters: Parameters) -> None:
        stamped_in, stamped_out = parameters.cmd_vel_in_stamped, parameters.cmd_vel_out_stamped
        super().__init__(parameters, COMMAND_TYPES[stamped_in], COMMAND_TYPES[stamped_out])
        self.reduced = reduced_ports(parameters, "ocular_safety/msg/ReducedCloud")
        self.odometry = Port(parameters.odom_topic, ODOMETRY)
        self.reference = Port(parameters.reference_odom_topic, ODOMETRY)
        self.imu = Port(parameters.imu_topic, "sensor_msgs/msg/Imu")
        self.footprint = Port(
            parameters.robot.footprint_topic, "geometry_msgs/msg/PolygonStamped", "newest"
        )
        self.people = Port(parameters.people.topic, TRACKS.message, "newest")
        camera = parameters.camera
        self.image = Port(camera.topic, "sensor_msgs/msg/Image", "newest")
        self.depth = Port(camera.topic and camera.depth_topic, "sensor_msgs/msg/Image", "newest")
        self.camera_info = Port(
            camera.topic and camera.info_topic, "sensor_msgs/msg/CameraInfo", "newest"
        )


def ports_of(parameters: StackParameters) -> StackPorts:
    ports: StackPorts = pkgutil.resolve_name(kind_of(parameters).ports)(parameters)
    return ports
