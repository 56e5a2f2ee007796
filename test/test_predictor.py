import math
import os
import signal

import numpy as np
import pytest
from conftest import ROBOT, robot_parameters
from graph import STEADY, Robot, node_pid, parameter_file, running
from onnx_models import onnx_model
from plant import Plant

from ocular_safety import msg
from ocular_safety.dynamics.path_model import PathModel
from ocular_safety.errors import InputError
from ocular_safety.records.sensors import Odometry
from ocular_safety.records.tracks import Tracks
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import FORECASTS, Ports

REST = 0.0, 0.0, 0.0


def linear_model(file, gains, history=("n", 8, 2), name="future"):
    steps = [("MatMul", "gains history", name)]
    file.write_bytes(
        onnx_model(steps, {"history": history}, {name: ["n", len(gains), 2]}, gains=gains)
    )
    return file


def circling(time):
    return 5.0 + 2.0 * np.stack([np.cos(0.6 * time), np.sin(0.6 * time)], axis=-1)


@pytest.fixture
def stack(tmp_path):
    """With a model that is exact for people who circle at that rate."""
    past, future = (
        circling(0.4 * steps) - circling(0.0) for steps in (np.arange(-7, 1), np.arange(1, 13))
    )
    model = linear_model(tmp_path / "paths.onnx", future @ np.linalg.pinv(past))
    people = {"people.model": str(model), "people.topic": "tracks", "people.deviation": 1.0}
    parameters = robot_parameters(**people)
    nodes, ports = build_all(parameters), Ports(parameters)
    loop = Lockstep(nodes)

    def walk(seconds):
        for _ in range(round(10 * seconds)):
            loop.run_until(now := loop.now + 0.1)
            loop.publish(ports.odometry, Odometry(now, "base_link", REST, REST))
            velocity = (circling(now + 1e-6) - circling(now)) / 1e-6
            loop.publish(
                ports.people, Tracks(now, "base_link", [7], circling(now), velocity, [0.3])
            )

    return loop, nodes, walk


def test_the_filter_follows_the_models_paths_and_constant_velocity_once_it_dies(stack):
    loop, (filter_node, predictor), walk = stack
    forecasts, people = [], filter_node.filter.senses.people
    loop.listen(FORECASTS, lambda now, tracks: forecasts.append(tracks))
    walk(5.0)
    truth = circling(forecasts[-1].stamp + 0.4 * np.arange(1, 13))
    assert forecasts[-1].paths[0] == pytest.approx(truth, abs=0.01)
    missed, scored = people.missed, people.scored
    walk(15.0)
    assert (people.missed, people.scored) == (missed, scored + 3)
    loop.remove(predictor)
    walk(15.0)
    assert people.missed >= missed + 1


def test_a_users_tracker_and_model_reach_the_filter_over_dds(tmp_path):
    """Someone stands 2.5 m ahead, and only the model says that they will run at the robot."""
    charge = np.outer(np.arange(1, 13), (-1.6, 0.0))
    steps = [("MatMul", "gains history", "zeros"), ("Add", "zeros charge", "future")]
    shapes = {"history": ("n", 8, 2)}, {"future": ("n", 12, 2)}
    model = onnx_model(steps, *shapes, gains=np.zeros((12, 8)), charge=charge)
    (tmp_path / "paths.onnx").write_bytes(model)
    file = parameter_file(tmp_path, ROBOT, people={"topic": "tracks", "model": "paths.onnx"})
    robot, told = Robot(Plant([])), msg.Tracks()
    tracker = robot.node.create_publisher(msg.Tracks, "tracks", 10)

    def tell():
        told.header.frame_id, told.header.stamp = "base_link", robot.stamp()
        tracker.publish(told)

    timer, robot.command = robot.node.create_timer(0.1, tell), STEADY
    with robot, running("up", "--params", file, "--namespace", robot.namespace) as up:
        robot.wait_for_output(STEADY, 150.0)
        with robot.listening(msg.Tracks, FORECASTS.topic) as heard:
            told.ids, told.radii = [7], [0.3]
            told.positions, told.velocities = [2.5, 0.0], [0.0, 0.0]
            robot.wait_for(lambda: heard, 60.0)
        offsets = np.reshape(heard[0].paths, (12, 2)) - np.array(heard[0].positions)
        assert offsets == pytest.approx(charge, abs=1e-4)
        robot.wait_for_status(cause="something that moves")
        os.kill(node_pid(up, "safety_predictor"), signal.SIGKILL)
        robot.wait_for_output(STEADY)
        timer.cancel()
        robot.wait_for_status(mode="fault", mode_cause="people.topic")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ({"gains": np.zeros((10, 8))}, r"'future' as float32 \[batch, 12, 2\]"),
        (
            {"gains": np.zeros((12, 8)), "history": (1, 8, 2)},
            r"'history' as float32 \[batch, 8, 2\]",
        ),
        ({"gains": np.zeros((12, 8)), "name": "paths"}, "needs the output 'future'"),
        ({"gains": np.full((12, 8), math.nan)}, "not finitely"),
        (None, "needs to be a file"),
    ],
)
def test_a_model_that_breaks_the_contract_is_refused(tmp_path, model, cause):
    file = tmp_path / "paths.onnx"
    with pytest.raises(InputError, match=cause):
        PathModel(linear_model(file, **model) if model else file)
