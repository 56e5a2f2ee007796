"""The compact model against closed forms, and dynamics models that break their contract."""

import dataclasses
import math

import numpy as np
import pytest
from onnx_models import dynamics_model, onnx_model

from ocular_safety.bundle.files import bundle_for, write_bundle
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.stack.checks import checked_node_names

STEP, LATENCY = 0.01, 0.08


@pytest.fixture(scope="module")
def manifest(sim_parameters):
    changes = {"step": STEP, "latency": LATENCY, "declared_axes": []}
    return bundle_for(sim_parameters).manifest.model_copy(update=changes)


def compacted(model, manifest, encodings=None):
    encodings = np.zeros((1, 4)) if encodings is None else encodings
    return compact(DynamicsModel(model, 3, encodings.shape[1]), manifest, encodings)


def test_constant_braking_is_recovered(manifest):
    model = compacted(dynamics_model(loss=1.5 * STEP), manifest)
    assert model.braking == pytest.approx(1.5, rel=1e-3)
    assert model.lag == pytest.approx(LATENCY, abs=1e-3)


def test_an_exponential_stop_keeps_its_length(manifest):
    model = compacted(dynamics_model(kept=math.exp(-STEP / 0.4)), manifest)
    lengths = model.speeds * model.lag[0] + model.speeds**2 / (2 * model.braking[0])
    assert lengths == pytest.approx(model.speeds * (LATENCY + 0.4), rel=0.01)


def test_a_steady_error_in_braking_grows_with_the_square_of_the_time(manifest):
    model = compacted(dynamics_model(loss=1.0 * STEP, std=0.2 * STEP), manifest)
    duration, length = 2.0, 2.0 * LATENCY + 2.0
    assert model.spread[0, -1, 0] * length == pytest.approx(0.2 * duration**2 / 2, rel=0.02)


def self_product():
    """Passes every check of its declared shapes, and fails when run on a batch."""
    steps = [("MatMul", "velocity turned", "square"), ("MatMul", "square square", "next_velocity")]
    steps = [("Transpose", "velocity", "turned"), *steps, ("Abs", "command", "std")]
    inputs = {"velocity": ["n", 3], "command": ["n", 3], "context": ["n", 4]}
    return onnx_model(steps, inputs, {"next_velocity": ["n", 3], "std": ["n", 3]})


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (b"no model", "cannot be loaded"),
        (dynamics_model(axes=2), r"'velocity' as float32 \[batch, 3\]"),
        (dynamics_model(features=5), r"'context' as float32 \[batch, 4\]"),
        (onnx_model([("Abs", "x", "y")], {"x": [1]}, {"y": [1]}), "has only x, y"),
        (self_product(), "the dynamics model"),
        (dynamics_model(kept=math.nan), "finite"),
        (dynamics_model(loss=0.1, std=math.nan), "finite"),
        (dynamics_model(kept=1.0), "no finite stop"),
    ],
    ids=range(8),
)
def test_a_model_that_breaks_the_contract_is_refused(manifest, model, cause):
    with pytest.raises(InputError, match=cause):
        compacted(model, manifest.model_copy(update={"step": 0.1}))


def test_a_broken_model_is_refused_before_any_node_starts(sim_parameters, tmp_path):
    bundle, file = bundle_for(sim_parameters), tmp_path / "broken.bundle"
    broken = dynamics_model(kept=math.nan, features=bundle.prototypes.shape[1])
    write_bundle(dataclasses.replace(bundle, dynamics_model=broken), file)
    with pytest.raises(InputError, match="finite"):
        checked_node_names(sim_parameters.model_copy(update={"bundle": str(file)}))
