"""An arm's whole stack: in lockstep with PyBullet, and from bags."""

import numpy as np
import pytest
from arms import READY, REST, message_of, panda, write_bag
from commands import error_of, json_of
from graph import parameter_file
from rclpy.serialization import deserialize_message, serialize_message
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ocular_safety.conversions.registry import reader
from ocular_safety.evaluation import arm_runs
from ocular_safety.evaluation.bench_arm import bench_arm, bench_parameters
from ocular_safety.records.sensors import Command
from ocular_safety.resources import resource
from ocular_safety.simulation.arm import scenes
from ocular_safety.simulation.arm.controllers import Reacher
from ocular_safety.simulation.arm.simulator import ArmSimulator
from ocular_safety.simulation.arm.stop_trials import stop_trial
from ocular_safety.stack.arm.ports import ArmPorts
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep

PANDA, JOINTS = resource("config/panda.yaml"), panda().robot.joints


@pytest.mark.parametrize(("name", "seed"), [("panda", 1002), ("iiwa", 1007)])
def test_an_arm_that_is_rammed_at_pillars_touches_nothing(name, seed):
    filtered, bare = (arm_runs.ram(scenes.simulated_arm(name), seed, on) for on in (True, False))
    assert bare["contacts"]
    assert not filtered["contacts"]
    assert not filtered["met_joint_limit"]
    assert filtered["clearance_at_rest"] < 0.09
    assert filtered["retreat_share"] > 0.95
    assert filtered["calibrated_share"] > 0.95


@pytest.mark.parametrize("seed", [1008, 1013], ids=["a joint at its limit", "a folded wrist"])
def test_a_retreat_is_not_slowed_for_a_clearance_that_it_leaves_alone(seed):
    found = arm_runs.ram(scenes.simulated_arm(scenes.ARMS[seed % 2]), seed, True)
    assert (found["retreat_free"], found["retreat_unchanged"]) == (True, True)


def test_a_retreat_into_a_joint_s_limit_is_slowed_and_the_simulator_agrees():
    found = arm_runs.ram(scenes.simulated_arm("panda"), 1078, True)
    assert (found["retreat_free"], found["retreat_unchanged"]) == (False, False)
    assert not found["met_joint_limit"]


@pytest.mark.parametrize("kind", ["JointJog", "Float64MultiArray", "JointTrajectory"])
def test_each_form_of_command_survives_the_wire(kind):
    ports, velocity = ArmPorts(panda(cmd_vel_out_type=kind)), 0.1 * READY
    message = message_of(ports.command_out, ports.command(5.0, velocity))
    received = deserialize_message(serialize_message(message), type(message))
    assert ports.velocity(reader(ports.command_out.message)(received)).tolist() == velocity.tolist()


@pytest.mark.parametrize("count", [3, 21])
def test_of_a_rolling_trajectory_the_newest_point_counts_from_when_it_was_made(count):
    """MoveIt Servo's window ends `max_expected_latency` ahead, and starts as far back."""
    message = JointTrajectory(joint_names=[JOINTS[2]])
    message.header.stamp.sec = 7
    for number in range(count):
        message.points.append(JointTrajectoryPoint(velocities=[(number + 1) / count]))
        message.points[-1].time_from_start.nanosec = number * 400_000_000 // (count - 1)
    command = reader("trajectory_msgs/msg/JointTrajectory")(message)
    assert ArmPorts(panda()).velocity(command).tolist() == [0, 0, 1.0, 0, 0, 0, 0]
    assert command.stamp == pytest.approx(7.2)


@pytest.mark.parametrize(
    ("names", "velocity", "cause"),
    [
        (("finger", JOINTS[0]), [0.1, 0.1], "moves 'finger'"),
        (JOINTS[:2], [], "0 velocities for 2 joints"),
        ((), [0.1] * 6, "6 velocities for 7 joints"),
        (JOINTS[:1], [np.nan], "not finite"),
    ],
)
def test_an_unreadable_command_stops_the_arm(names, velocity, cause):
    parameters = panda(bundle="")
    node, ports, sent = FilterNode(parameters), ArmPorts(parameters), []
    loop = Lockstep([node])
    loop.listen(ports.command_out, lambda now, command: sent.append(command.velocity.tolist()))
    node.filter.step(0.0, REST, (READY, REST), [])
    loop.publish(ports.command_in, Command(0.0, np.array([0.0, 0.1]), "", ("finger", JOINTS[1])))
    loop.publish(ports.command_in, Command(0.0, np.array(velocity), "", names))
    assert sent == [[0, 0.1, 0, 0, 0, 0, 0], [0] * 7]
    assert cause in node.filter.last.cause


def test_calibrate_and_coverage_read_an_arm_s_bags(tmp_path):
    parameters, bag, bundle = panda(), tmp_path / "bag", tmp_path / "arm.bundle"
    ports, traffic = ArmPorts(parameters), []
    for number, seed in enumerate((1003, 1005, 1007, 1013, 1017, 1025, 1028, 1029)):
        for time, topic, record in stop_trial(parameters, seed):
            record.stamp, is_state = time + 100.0 * number, topic == ports.joint_states.topic
            port = ports.joint_states if is_state else ports.command_out
            traffic.append((record.stamp + 1e3 + 1e-6 * (not is_state), port, record))
    write_bag(bag, traffic)
    assert "needs 111" in error_of("calibrate", bag, "--params", PANDA, "-o", bundle)
    assert not bundle.exists()
    shipped = json_of("coverage", parameters.bundle, bag, "--params", PANDA)
    assert shipped["holds"]
    assert sum(row["stops"] for row in shipped["rows"]) > 35
    file = parameter_file(tmp_path, PANDA, risk=0.3, bundle=str(bundle))
    named = bag.rename(tmp_path / "<i>bag")
    heaviest = json_of("calibrate", named, "--params", file, "-o", bundle)["floors"][-1]
    page = bundle.with_suffix(".html").read_text()
    assert heaviest["threshold"] >= 0
    assert f"<td>{heaviest['scored_stops']}\n<td>{heaviest['threshold']:.2f}" in page
    assert "from &lt;i&gt;bag" in page
    assert json_of("check", file)["rows"][0]["envelope"] > 2.175**2 / (2 * 25.0)


@pytest.mark.parametrize("command", [["plan"], ["evaluate"]])
def test_commands_for_wheeled_robots_refuse_an_arm(command):
    assert "robot.kind is arm" in error_of(*command, "--params", PANDA)


def test_replay_tells_what_the_filter_would_have_done_for_an_arm_that_hit_a_table(tmp_path):
    parameters, traffic = panda(), []
    ports, simulator = ArmPorts(parameters), ArmSimulator(parameters, "table", 0)
    loop, _ = arm_runs.start(parameters, simulator, Reacher(parameters, False), False)
    for port in ports.joint_states, ports.tf_static, ports.command_out, *ports.sources.values():
        loop.listen(port, lambda now, record, port=port: traffic.append((now, port, record)))
    loop.run_until(1.2)
    simulator.close(loop.now)
    write_bag(tmp_path / "bag", traffic)
    found = json_of("replay", tmp_path / "bag", "--params", PANDA, "--plot", tmp_path / "arm.png")
    assert simulator.collisions
    assert found["commands"] == sum(port is ports.command_out for _, port, _ in traffic)
    assert found["causes"]["an obstacle is in the envelope"] > 10
    assert (tmp_path / "arm.png").stat().st_size > 10_000


def test_a_bundle_of_another_arm_is_refused(tmp_path):
    file = parameter_file(tmp_path, PANDA, bundle=str(resource("sim/iiwa.bundle")))
    assert "another robot.kind or robot.joints" in error_of("check", file)


def test_bench_counts_the_rows_as_its_peer_does():
    row = bench_arm(bench_parameters(), 8, {}, 3, lambda items, *_: items)
    assert (row["case"], row["size"]) == ("arm", 182)
    assert row["steps"] > 0
