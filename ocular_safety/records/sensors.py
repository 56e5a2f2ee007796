"""What a robot and its controller send."""

from dataclasses import dataclass

from ocular_safety.arrays import Floats, Integers

MAX_CLOUD_POINTS = 5_000_000

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w


@dataclass(slots=True)
class Command:
    """A velocity, one entry an axis. A stamp of 0 means "now"."""

    stamp: float
    velocity: Floats
    frame: str = ""
    names: tuple[str, ...] = ()  # of the joints, where the message has them


@dataclass(slots=True)
class Scan:
    """A planar range scan, by REP 117. The stamp is the first beam's."""

    stamp: float
    frame: str
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: Floats
    time_increment: float = 0.0


@dataclass(slots=True)
class Cloud:
    """Rows of x, y, z, or the reason why a message gave none."""

    stamp: float
    frame: str
    points: Floats
    problem: str = ""


@dataclass(slots=True)
class ReducedCloud:
    """What the filter needs of a cloud, as in ReducedCloud.msg, or the reason why it gave none."""

    stamp: float
    frame: str
    sensor: Floats
    reach: Floats
    lowest: Floats
    returns: Floats
    sample: Floats
    problem: str = ""


@dataclass(slots=True)
class Range:
    """One distance, to somewhere within a cone along x."""

    stamp: float
    frame: str
    field_of_view: float
    range_min: float
    range_max: float
    distance: float


@dataclass(slots=True)
class Outline:
    """A polygon, as rows of x, y."""

    stamp: float
    frame: str
    corners: Floats


@dataclass(slots=True)
class Odometry:
    """A pose (x, y, yaw) in a fixed frame, and a velocity in the moving frame `frame`."""

    stamp: float
    frame: str
    pose: Triple
    velocity: Triple


@dataclass(slots=True)
class Imu:
    """Rates and specific force in the sensor's frame, with its orientation if it knows it."""

    stamp: float
    frame: str
    angular_velocity: Triple
    acceleration: Triple
    orientation: Quaternion | None


@dataclass(slots=True)
class Transform:
    """The pose of `child` in `parent`."""

    parent: str
    child: str
    translation: Triple
    rotation: Quaternion
    stamp: float = 0.0


@dataclass(slots=True)
class CameraInfo:
    """A pinhole camera, in pixels."""

    stamp: float
    frame: str
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(slots=True)
class Image:
    """Pixels as [row][column], in an optical frame (z ahead, x right, y down)."""

    stamp: float
    frame: str
    pixels: Integers | Floats
