import math

import numpy as np
import pytest
from conftest import robot_parameters
from onnx_models import onnx_model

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
    parameters = robot_parameters(**{"people.model": str(model), "people.topic": "tracks"})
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
