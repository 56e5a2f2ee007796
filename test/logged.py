"""Logs of a robot whose stops have a closed form, and the files that people keep them in."""

import numpy as np
import pandas as pd
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from ocular_safety.logs.csv_log import COLUMNS
from ocular_safety.logs.log import Log
from ocular_safety.records.sensors import Scan

LATENCY, TICK, RUN_UP = 0.08, 0.02, 0.8
ROOM = [((-3, -2), (9, -2)), ((9, -2), (9, 3)), ((9, 3), (-3, 3)), ((-3, 3), (-3, -2))]
CORRIDOR = [((-99, -1), (99, -1)), ((-99, 1), (99, 1))]


def planted_log(speeds, braking=2.0, seed=0, is_gentle=False, skids=True):
    """Straight runs that end in a zero, at which the wheels lock. `braking` may vary by stop."""
    random, commands, body, wheels = np.random.default_rng(seed), [], [], []
    for speed, rate in np.broadcast(speeds, 0.5 if is_gentle else braking):
        zero = TICK * round((speed / RUN_UP + 1.0) / TICK)
        times = np.arange(0.0, zero + speed / rate + 1.0, TICK)
        late, is_driven = times - LATENCY, times < zero - 1e-6
        ramp = np.minimum(RUN_UP * times, speed - rate * (times - zero)).clip(0.0, speed)
        commands.append(ramp if is_gentle else ramp * is_driven)
        body.append(np.minimum(RUN_UP * late, speed - rate * (late - zero)).clip(0.0, speed))
        wheels.append(body[-1] * (late < zero) if skids and not is_gentle else body[-1])
    commands, body, wheels = map(np.concatenate, (commands, body, wheels))
    times = TICK * np.arange(len(body)) + 100.0

    def rows(ahead, noise):
        values = np.outer(ahead, [1, 0, 0]) + random.normal(0.0, noise, (len(times), 3))
        return np.column_stack([times, values]).round(6)

    way = TICK * (body.cumsum() - body / 2)
    felt = rows(np.gradient(body, TICK) + 0.05, [0.03, 0.03, 0.002])
    return Log("planted", rows(commands, 0), rows(wheels, [3e-3, 0, 3e-3]), felt, rows(way, 5e-4))


def skewed_scans(log, walls, sweep=0.1):
    """Each beam is cast from where the robot is at its own moment."""
    random, angles = np.random.default_rng(0), np.linspace(-np.pi, np.pi, 360, endpoint=False)
    rays, scans = np.exp(1j * angles), []
    for stamp in np.arange(log.reference[0, 0], log.reference[-1, 0] - sweep, 0.1):
        origins = np.interp(stamp + sweep * np.arange(360) / 360, *log.reference.T[:2])
        ranges = np.full(360, np.inf)
        for start, end in np.array(walls) @ [1, 1j]:
            with np.errstate(all="ignore"):
                reach = ((start - origins) / (end - start)).imag / (rays / (end - start)).imag
                share = ((origins + reach * rays - start) / (end - start)).real
            is_hit = (reach > 0) & (share >= 0) & (share <= 1)
            ranges = np.where(is_hit, np.minimum(ranges, reach), ranges)
        ranges += random.normal(0.0, 0.01, 360)
        scans.append(Scan(stamp, "", -np.pi, np.pi / 180, 0.1, 12.0, ranges, sweep / 360))
    return scans


def table_of(log):
    columns = {"time": log.commands[:, 0]}
    for sensor, names in COLUMNS.items():
        if len(rows := getattr(log, sensor)):
            columns |= dict(zip(names, rows.T[1:], strict=True))
    return pd.DataFrame(columns)


def write_bag(log, path, storage="MCAP"):
    """Commands, wheels and IMU. A path that ends in .bag is for ROS 1."""
    is_old = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_old else Stores.ROS2_JAZZY)
    encode = store.serialize_ros1 if is_old else store.serialize_cdr

    def new(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def header(time):
        stamp = new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
        return new("std_msgs/Header", *[0] * is_old, stamp, "base_link")

    def vectors(x, y, turn):
        return new("geometry_msgs/Vector3", x, y, 0.0), new("geometry_msgs/Vector3", 0.0, 0.0, turn)

    level, few, many = new("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9), np.zeros(36)
    origin = new("geometry_msgs/Pose", new("geometry_msgs/Point", 0, 0, 0), level)
    pose = new("geometry_msgs/PoseWithCovariance", origin, many)

    def twist(time, *values):
        return new("geometry_msgs/Twist", *vectors(*values))

    def odometry(*row):
        moving = new("geometry_msgs/TwistWithCovariance", twist(*row), many)
        return new("nav_msgs/Odometry", header(row[0]), "base_link", pose, moving)

    def imu(time, *values):
        force, rate = vectors(*values)
        return new("sensor_msgs/Imu", header(time), level, few, rate, few, force, few)

    topics = (
        ("/cmd_vel", log.commands, twist),
        ("/odom", log.wheels, odometry),
        ("/imu", log.imu, imu),
    )
    plugin = rosbag2.StoragePlugin[storage]
    bag = rosbag1.Writer(path) if is_old else rosbag2.Writer(path, version=8, storage_plugin=plugin)
    with bag:
        streams = [
            (bag.add_connection(topic, make(*rows[0]).__msgtype__, typestore=store), rows, make)
            for topic, rows, make in topics
            if len(rows)
        ]
        for index in range(len(log.commands)):
            for connection, rows, make in streams:
                row = rows[index].tolist()
                bag.write(connection, round(row[0] * 1e9), encode(make(*row), connection.msgtype))
    return path
