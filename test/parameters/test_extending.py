"""A risk measure, a sensor and a kind of robot, each from one file of examples/extending."""

import dataclasses
import math
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from commands import error_of, json_of
from conftest import ROBOT, SIM
from geometry_msgs.msg import Point, Pose, PoseArray
from graph import Peer, parameter_file, running
from plant import Plant
from rclpy.serialization import serialize_message
from rclpy.time import Time
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import JointState as JointStateMessage
from std_msgs.msg import Float64MultiArray

from ocular_safety import InputError, SafetyFilter
from ocular_safety.bundle.files import read_bundle, write_bundle
from ocular_safety.conversions.converter import Converter
from ocular_safety.evaluation.campaign.runner import Setup
from ocular_safety.evaluation.campaign.store import fingerprint
from ocular_safety.evaluation.campaign.suites import load_suites
from ocular_safety.logs.serialiser import Serialiser
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.files import load_any_parameters, load_parameters
from ocular_safety.parameters.validation import validate_any
from ocular_safety.records.joints import JointState
from ocular_safety.records.sensors import Command
from ocular_safety.ros.host import Host
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import CALIBRATION, ports_of

EXAMPLES = Path(__file__).parents[2] / "examples" / "extending"
PADDED = "padded_risk:worst_and_a_half"
RADAR = {"scan": {"type": "pointcloud", "topic": "radar", "converter": "point_list:POSES"}}
CART = {"kind": "rail_cart:CART", "max_velocity": [2.0], "braking": [1.0], "latency": 0.1}


@pytest.fixture(autouse=True)
def with_the_examples(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.chdir(tmp_path)


def cart_file(**changes):
    values = {"robot": CART, "rail_length": 5.0, "observation_sources": [], **changes}
    values["recording_folder"] = ""
    Path("cart.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
    return Path("cart.yaml")


def wall_of_poses(now, distance):
    points = [Point(x=distance, y=y, z=0.2) for y in np.linspace(-1.0, 1.0, 101)]
    message = PoseArray(poses=[Pose(position=point) for point in points])
    message.header.stamp, message.header.frame_id = Time(seconds=now).to_msg(), "base_link"
    return message


def test_a_new_risk_measure_sets_the_thresholds_that_the_stack_sends():
    parameters = load_parameters(SIM, overrides={"risk_measure": PADDED})
    loop, heard = Lockstep(build_all(parameters)), []
    loop.listen(CALIBRATION, lambda now, calibration: heard.append(calibration.thresholds))
    loop.run_until(1.0)
    stops = read_bundle(Path(parameters.bundle)).stops
    worst = [stops.scores[stops.leaves == leaf].max() for leaf in range(len(heard[-1]))]
    assert heard[-1] == pytest.approx(1.5 * np.array(worst))


def test_a_new_risk_measure_lengthens_the_filter_s_envelope(tmp_path):
    def envelopes(measure):
        bundle = load_parameters(SIM).bundle
        file = parameter_file(tmp_path, SIM, bundle=bundle, risk_measure=measure)
        return np.array([row["envelope"] for row in json_of("check", file)["rows"]])

    longer = envelopes(PADDED) - envelopes("conformal")
    assert longer.min() >= 0.0
    assert longer.max() > 0.05


def test_a_campaign_runs_again_once_a_new_risk_measure_is_edited(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    setup, marks = Setup(load_parameters(SIM, overrides={"risk_measure": "edited:measure"})), set()
    for factor in (2, 2, 30):
        (tmp_path / "edited.py").write_text(
            f"measure = lambda scores, risk: {factor} * scores.max()"
        )
        marks.add(fingerprint(load_suites(["ice"])["ice"].settings, setup))
    assert len(marks) == 2


def test_a_new_sensor_stops_the_robot_in_a_replay(tmp_path):
    kinds = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseArray", "geometry_msgs/msg/Twist"
    plant, types = Plant([]), get_typestore(Stores.ROS2_JAZZY)
    plant.velocity, serialise = [0.5, 0.0, 0.0], Serialiser(types).serialise
    with Writer(tmp_path / "bag", version=9) as bag:
        topics = [
            bag.add_connection(topic, kind, typestore=types)
            for topic, kind in zip(("/odom", "/radar", "/cmd_vel"), kinds, strict=True)
        ]
        for step in range(30):
            now, plant.pose[0] = 100.0 + step / 10, 0.05 * step
            messages = (
                serialise(Port("odom", kinds[0]), plant.odometry(now)),
                serialize_message(wall_of_poses(now, 1.75 - plant.pose[0])),
                serialise(Port("cmd_vel", kinds[2]), Command(0.0, np.array(plant.velocity))),
            )
            for order, (topic, data) in enumerate(zip(topics, messages, strict=True)):
                bag.write(topic, round(now * 1e9) + 1000 * order, data)
    result = json_of("replay", "bag", "--params", parameter_file(tmp_path, ROBOT, **RADAR))
    # The stop takes 0.21 m and the margin 0.05 m, and each command is 0.05 m nearer.
    assert 5 <= sum(n for cause, n in result["causes"].items() if "obstacle" in cause) <= 10


def test_a_new_sensor_is_converted_over_ros(tmp_path):
    parameters = load_parameters(parameter_file(tmp_path, ROBOT, **RADAR))
    port, clouds = ports_of(parameters).sources["scan"], []
    with Peer() as peer:
        peer.executor.remove_node(peer.node)
        host = Host(peer.node, Component([(port, lambda now, cloud: clouds.append(cloud))], []))
        publisher = peer.node.create_publisher(PoseArray, "radar", 1)
        host.spin_until(lambda: publisher.publish(wall_of_poses(3.0, 1.5)) or bool(clouds))
    assert (clouds[0].stamp, clouds[0].points[0].tolist()) == (3.0, [1.5, -1.0, 0.2])


@pytest.mark.parametrize(
    ("read", "cause"),
    [(lambda message: 1 / 0, "fails: division by zero"), (str, "gives a str, and type scan needs")],
)
def test_a_faulty_converter_only_loses_the_message(read, cause):
    with pytest.raises(InputError, match=cause):
        Converter("std_msgs/msg/Bool", read).convert("scan", True)


def test_a_new_kind_answers_from_the_library():
    safety = SafetyFilter.from_file(cart_file())
    assert safety.step(0.0, [2.0], velocity=[1.0, 0.0]).action == "pass"
    decision = safety.step(0.01, [2.0], velocity=[4.19, 0.0])
    # Of 0.81 m, the margin takes 0.05 m and the delay 0.26 m.
    assert (decision.action, decision.cause) == ("correct", "a buffer")
    assert decision.output == pytest.approx([math.sqrt(2.0 * 0.5)], abs=0.01)


def test_a_new_kind_stops_short_of_both_buffers_in_lockstep():
    parameters = load_any_parameters(cart_file())
    loop, ports, plant = Lockstep(build_all(parameters)), ports_of(parameters), Plant([], (1, 1, 1))
    loop.listen(ports.command_out, lambda now, out: plant.command(now, [*out.velocity, 0.0, 0.0]))
    plant.pose[0], positions = 1.0, []
    for tick in range(1600):
        loop.run_until(now := tick / 100)
        state = np.array([plant.pose[:1], plant.velocity[:1], [0.0]])
        loop.publish(ports.joint_states, JointState(now, ("rail",), *state))
        loop.publish(ports.command_in, Command(now, np.array([2.0 if now < 7.0 else -2.0])))
        plant.advance(now)
        positions.append(plant.pose[0])
    assert 0.05 < min(positions) < 0.4
    assert 4.6 < max(positions) < 4.95


def test_a_new_kind_runs_under_up(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=":")
    with (
        Peer() as peer,
        running("up", "--params", cart_file(), "--namespace", peer.namespace),
        peer.listening(Float64MultiArray, "cmd_vel") as heard,
    ):
        states = peer.node.create_publisher(JointStateMessage, "joint_states", 1)
        commands = peer.node.create_publisher(Float64MultiArray, "cmd_vel_smoothed", 1)

        def send():
            state = JointStateMessage(name=["rail"], position=[4.0], velocity=[0.0])
            state.header.stamp = peer.node.get_clock().now().to_msg()
            states.publish(state)
            commands.publish(Float64MultiArray(data=[2.0]))

        peer.node.create_timer(0.02, send)
        peer.wait_for(lambda: any(each.data[0] for each in heard), 150.0)
    assert 0.0 < max(each.data[0] for each in heard) < math.sqrt(2.0 * 0.69)


def test_a_new_kind_is_checked_with_its_own_parameters():
    assert json_of("check", cart_file())["rows"] == [{"axis": 0, "speed": 2.0, "stop": 2.2}]
    assert "rail_length needs a number from 0.1" in error_of("check", cart_file(rail_length=0))


def test_a_live_change_keeps_an_empty_list_of_sources():
    parameters = load_any_parameters(cart_file())
    assert validate_any(flat_values(parameters)) == parameters


def test_opening_a_new_kind_s_bundle_imports_nothing(tmp_path, monkeypatch):
    robot = load_any_parameters(
        cart_file(robot=CART | {"braking": [1.0] * 3, "max_velocity": [1.0] * 3})
    ).robot
    bundle = read_bundle(Path(load_parameters(SIM).bundle))
    manifest = bundle.manifest.model_copy(update={"robot": robot})
    write_bundle(dataclasses.replace(bundle, manifest=manifest), tmp_path / "cart.bundle")
    monkeypatch.delitem(sys.modules, "rail_cart")
    read_bundle(tmp_path / "cart.bundle").check_robot(robot)
    assert "rail_cart" not in sys.modules


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"risk_measure": "var"}, "needs conformal or gaussian or cvar or wasserstein or scenario"),
        ({"risk_measure": "padded_risk:other"}, "risk_measure: padded_risk:other cannot be loaded"),
        ({"scan": {"converter": "poses"}}, "scan.converter needs module:name"),
        ({"scan": {"converter": "point_list:read_poses"}}, "needs to be a Converter"),
        ({"robot": {"kind": "cart"}}, "ackermann or arm or module:name, not 'cart'"),
        ({"robot": {"kind": "no_cart:CART"}}, "No module named 'no_cart'"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(tmp_path, changes, cause):
    assert cause in error_of("check", parameter_file(tmp_path, ROBOT, **changes))
