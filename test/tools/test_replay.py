"""`replay`, on bags that the tests write and on a real robot's."""

import dataclasses
import math
import shutil

import numpy as np
import pytest
from camera_rig import DRY, INFO, MOUNTS, Rig, everywhere, render
from commands import error_of, json_of, output_of
from conftest import ROBOT
from graph import parameter_file
from PIL import Image
from plant import Plant, wall
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial import KDTree

from ocular_safety import SafetyFilter
from ocular_safety.conversions.registry import writer
from ocular_safety.evaluation.replay import replay
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.serialiser import Serialiser
from ocular_safety.parameters.files import load_parameters
from ocular_safety.progress import silent
from ocular_safety.records.sensors import Command, Transform
from ocular_safety.records.tracks import Tracks
from ocular_safety.resources import resource
from ocular_safety.ros.host import message_class
from ocular_safety.stack.ports import TRACKS

EPOCH, COMMANDS, SPEED = 1_700_000_000.0, 40, 0.5
TYPES = {
    "/clock": "rosgraph_msgs/msg/Clock",
    "/odom": "nav_msgs/msg/Odometry",
    "/scan": "sensor_msgs/msg/LaserScan",
    "/cmd_vel": "geometry_msgs/msg/Twist",
    "/tf_static": "tf2_msgs/msg/TFMessage",
}
STORAGES = pytest.mark.parametrize("storage", list(StoragePlugin), ids=lambda each: each.name)
NEATO = {
    "robot": {
        "kind": "differential",
        "footprint": "[[0.17, 0.165], [0.17, -0.165], [-0.17, -0.165], [-0.17, 0.165]]",
        "max_velocity": [0.5, 0.0, 2.0],
        "braking": [0.8, 0.0, 3.0],
        "latency": 0.1,
    },
    "source_timeout": 1.0,
    "command_timeout": 1.0,
    "scan": {"type": "scan", "topic": "scan", "invalid_is_free": True},
}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def serialised(kind, record):
    message = message_class(kind)()
    writer(kind, message_class)(message, record)
    return serialize_message(message)


def write_bag(
    folder, storage=StoragePlugin.SQLITE3, gap=5.0, without=("/clock",), prefix="", tracks=None
):
    """A robot drives 2 m at a wall that starts `gap` from its bumper. Its lidar faces backwards.

    With /clock, the simulation runs at a tenth of real time.
    """
    plant, has_clock = Plant([wall(gap + 0.25)]), "/clock" not in without
    plant.velocity = [SPEED, 0.0, 0.0]
    with Writer(folder, version=9, storage_plugin=storage) as bag:
        types = get_typestore(Stores.ROS2_JAZZY)
        topics = {
            topic: bag.add_connection(prefix + topic, kind, typestore=types)
            for topic, kind in TYPES.items()
            if topic not in without
        }
        if tracks:
            types.register(
                get_types_from_msg(resource("msg/Tracks.msg").read_text(), TRACKS.message)
            )
            people = bag.add_connection("/people", TRACKS.message, typestore=types)
        for step in range(COMMANDS):
            now = step / 10 + (500.0 if has_clock else EPOCH)
            plant.pose = [SPEED * step / 10, 0.0, math.pi]
            scan = plant.scan(now)
            scan.frame, plant.pose[2] = "lidar", 0.0
            records = [now, plant.odometry(now), scan, Command(0.0, np.array(plant.velocity))]
            if tracks:
                data = Serialiser(types).serialise(TRACKS, dataclasses.replace(tracks, stamp=now))
                bag.write(people, round(now * 1e9) + 2500, data)
            if step == 5:  # as late as a recorder may get it
                records.append([Transform("base_link", "lidar", (0, 0, 0), (0, 0, 1, 0))])
            for order, ((topic, kind), record) in enumerate(
                zip(TYPES.items(), records, strict=False)
            ):
                recorded_at = round((EPOCH + step if has_clock else now) * 1e9) + 1000 * order
                if topic in topics:
                    bag.write(topics[topic], recorded_at, serialised(kind, record))
    return folder


def storage_file(folder):
    return next(file for file in folder.iterdir() if file.suffix != ".yaml")


@STORAGES
def test_only_the_commands_near_a_wall_are_changed(tmp_path, storage):
    result = json_of("replay", write_bag(tmp_path / "bag", storage, gap=2.0), "--params", ROBOT)
    # The stop takes 0.21 m and the margin 0.05 m, and each command is 0.05 m nearer.
    assert (result["commands"], result["command_topic"]) == (COMMANDS, "/cmd_vel")
    assert 5 <= result["interventions"] <= 10
    with Image.open(result["plot"]) as plot:
        assert plot.format == "PNG"


@STORAGES
@pytest.mark.parametrize("without", [(), ("/clock",)])
def test_safe_commands_pass_on_either_clock(tmp_path, storage, without):
    with Bag(storage_file(write_bag(tmp_path / "bag", storage, without=without))) as bag:
        result = replay(bag, load_parameters(ROBOT), "", silent)
    assert [each.output.tolist() for each in result.answers] == [[SPEED, 0.0, 0.0]] * COMMANDS


def test_a_bag_s_images_reach_the_slow_nodes(tmp_path):
    rig, types = Rig({"camera.depth_topic": "depth"}), get_typestore(Stores.ROS2_JAZZY)
    ports, (labels, depth) = rig.ports, render(everywhere(DRY), shrink=2)
    with Writer(tmp_path / "bag", version=9) as bag:

        def record(port):
            connection = bag.add_connection(f"/{port.topic}", port.message, typestore=types)
            rig.loop.listen(
                port,
                lambda now, each: bag.write(
                    connection, round(now * 1e9), serialised(port.message, each)
                ),
            )

        for port in (
            *(ports.tf_static, ports.odometry, ports.sources["scan"], ports.command_in),
            *(ports.camera_info, ports.image, ports.depth),
        ):
            record(port)
        rig.loop.publish(ports.tf_static, MOUNTS)
        rig.loop.publish(ports.camera_info, INFO)
        for _ in range(20):
            rig.drive(None, 0.1, speed=1.0)
            rig.show(labels.astype("u1"))
            rig.show((1000 * depth).astype(">u2"), "16UC1", ports.depth)
    with Bag(tmp_path / "bag") as bag:
        answers = replay(bag, rig.parameters, "", silent).answers
    assert (answers[0].mode, answers[-1].mode) == ("fallback", "calibrated")


def test_a_tracker_s_people_reach_the_filter(tmp_path):
    file = parameter_file(tmp_path, ROBOT, people={"topic": "people"})
    assert "on /people;" in error_of("replay", write_bag(tmp_path / "alone"), "--params", file)
    rows = np.array([[9.0, 9.0], [0.0, 0.0]])
    far = Tracks(0.0, "base_link", np.ones(1, int), rows[:1], rows[1:], np.full(1, 0.3))
    bag = write_bag(tmp_path / "bag", tracks=far)
    assert json_of("replay", bag, "--params", file)["interventions"] == 0


def test_a_namespace_finds_its_topics(tmp_path):
    bag = write_bag(tmp_path / "bag", prefix="/robot")
    assert "topics of that type: /robot/cmd_vel" in error_of("replay", bag, "--params", ROBOT)
    told = output_of("replay", bag / "metadata.yaml", "--params", ROBOT, "--namespace", "robot")
    assert f"0 of {COMMANDS} commands on /robot/cmd_vel" in told


@pytest.mark.parametrize("topic", ["/scan", "/odom", "/cmd_vel"])
def test_a_missing_topic_is_named(tmp_path, topic):
    bag = write_bag(tmp_path / "bag", without=("/clock", topic))
    assert f"on {topic};" in error_of("replay", bag, "--params", ROBOT)


@STORAGES
@pytest.mark.parametrize("share", [0.0, 0.6])
def test_a_truncated_bag_is_refused(tmp_path, storage, share):
    file = storage_file(write_bag(tmp_path / "bag", storage))
    content = file.read_bytes()
    file.write_bytes(content[: int(share * len(content))])
    assert "cannot be read" in error_of("replay", file.parent, "--params", ROBOT)


def test_a_missing_bag_is_named():
    assert "no such file" in error_of("replay", "nowhere", "--params", ROBOT)


def replay_neato(data, folder, name):
    bag = shutil.copytree(data / "neato" / name, folder / name)
    return json_of("replay", bag, "--params", parameter_file(folder, ROBOT, **NEATO))


def test_a_real_robot_s_gentle_square_mostly_passes(data, tmp_path):
    result = replay_neato(data, tmp_path, "drive_square")
    assert result["commands"] == 365
    assert result["interventions"] == sum(result["causes"].values()) < 0.1 * 365


def test_a_real_robot_s_swerves_are_limited(data, tmp_path):
    result = replay_neato(data, tmp_path, "obstacle-avoider")
    # All but one ask for 0.5 m/s and over 1 rad/s: more than half of robot.braking, sideways.
    assert result["commands"] == 88
    assert result["interventions"] >= 87
    assert "cornering" in next(iter(result["causes"]))


def test_a_real_room_stands_still_only_if_the_lidar_faces_backwards(data, tmp_path):
    bag = shutil.copytree(data / "neato/drive_square", tmp_path / "bag")
    parameters = load_parameters(parameter_file(tmp_path, ROBOT, **NEATO))

    def wander(mount=None):
        """How far obstacles lie from those seen 2 s before, while driving ahead."""
        senses, clouds, gaps = SafetyFilter(parameters).senses, [], []
        with Bag(bag) as opened:
            for _, _, transforms in opened.records(["/tf_static"]):
                senses.frames.update([*transforms, *(mount or [])])
            for now, topic, record in opened.records(["/odom", "/scan"]):
                if topic == "/odom":
                    senses.on_odometry(now, record)
                    continue
                senses.on_scan(now, "scan", record)
                clouds.append(senses.robot.obstacles())
                if len(clouds) > 10 and senses.motion.latest.velocity[0] > 0.2:
                    gaps.extend(KDTree(clouds[-10]).query(clouds[-1])[0])
        return np.median(gaps)

    forwards = Transform("base_link", "base_laser_link", (0, 0, 0), (0, 0, 0, 1))
    assert wander() < 0.1 < wander([forwards])
