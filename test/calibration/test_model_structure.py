"""What holds of the built-in model whatever it has learned; its representation; its adaptation."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from driven import omni_drive
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.linalg import subspace_angles

from ocular_safety.bundle.contents import Manifest
from ocular_safety.dynamics.adaptation import Adaptation
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.dynamics.numbers import GRIP, NAMES
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.training.model.drives import Timeline
from ocular_safety.training.model.fit import fit_model
from ocular_safety.training.model.representation import Moments, fit_head, learn_basis

STEP, LEADING = 0.05, 2
OMNI = RobotParameters(
    kind="omni",
    footprint=[(0.2, 0.2), (0.2, -0.2), (-0.2, -0.2), (-0.2, 0.2)],
    max_velocity=(1.5, 1.5, 2.0),
    braking=(0.5, 0.5, 2.0),
    latency=0.1,
)


@functools.cache
def fit(kind="omni"):
    return fit_model([omni_drive(2.0, 0.1, 0.05)], OMNI.model_copy(update={"kind": kind}), STEP)


def loaded(fitted):
    return DynamicsModel(fitted.to_onnx(LEADING), 3, LEADING + len(NAMES))


@functools.cache
def scrambled(kind):
    """With weights far wilder than any fit gives."""
    random, network = np.random.default_rng(0), fit(kind).network
    wild = {
        name: random.normal(0, 5, getattr(network, name).shape) for name in ("weakening", "weights")
    }
    return loaded(replace(fit(kind), network=replace(network, **wild)))


@settings(deadline=None, max_examples=60)
@given(
    kind=st.sampled_from(["omni", "differential"]),
    velocity=arrays(float, (16, 3), elements=st.floats(-5, 5)),
    context=arrays(float, (16, LEADING + len(NAMES)), elements=st.floats(-6, 6)),
)
def test_a_zero_command_gains_no_energy_in_any_context(kind, velocity, context):
    following, std = scrambled(kind).predict(velocity, 0 * velocity, context)
    for axes in (slice(0, 2), slice(2, 3)):
        before, after = (np.linalg.norm(v[:, axes], axis=1) for v in (velocity, following))
        assert (after <= before + 1e-5).all()
    assert np.isfinite(std).all()


@pytest.mark.parametrize("kind", ["omni", "differential"])
def test_a_zero_command_ends_at_rest_in_any_context(kind):
    random = np.random.default_rng(0)
    context, velocity = (
        random.normal(0, 4, (50, LEADING + len(NAMES))),
        random.normal(0, 1, (50, 3)),
    )
    for _ in range(3000):
        velocity, _ = scrambled(kind).predict(velocity, 0 * velocity, context)
    assert np.abs(velocity).max() < 1e-3


def test_the_exported_model_computes_what_was_fitted():
    velocity, command = np.random.default_rng(0).normal(size=(2, 40, 3))
    command[::2], numbers = 0.0, np.tile(fit().numbers, (40, 1))
    mean, noise, ignorance = fit().network.parts(velocity, command, numbers)
    found = loaded(fit()).predict(velocity, command, np.hstack([velocity[:, :LEADING], numbers]))
    assert np.array(found) == pytest.approx(np.array([mean, np.sqrt(noise + ignorance)]), abs=1e-4)


def test_a_remembered_stop_ignores_appearance_and_follows_the_numbers():
    manifest = Manifest(robot=OMNI, floors={"a": 1}, step=STEP, latency=0.1, speed_count=2, logs=[])
    rows = np.hstack([np.eye(3, LEADING), np.tile(fit().numbers, (3, 1))])
    rows[2, LEADING + GRIP] -= np.log(2.0)
    model = loaded(fit())
    compact(model, manifest, rows[:1]).braking[:] = 0.0
    found = compact(model, manifest, rows[::-1])
    assert found.braking[:, -1, 0] == pytest.approx([1.0, 2.0, 2.0], rel=0.05)
    later = compact(model, manifest.model_copy(update={"latency": 0.3}), rows[::-1])
    assert later.lag == pytest.approx(found.lag + 0.2)


def test_whitening_finds_a_planted_subspace_where_plain_descent_stalls():
    random, size, rank = np.random.default_rng(0), 30, 3
    planted, tasks = np.linalg.qr(random.normal(size=(size, rank)))[0].T, []
    mixing = (
        np.geomspace(1.0, 0.03, size)[:, None] * np.linalg.qr(random.normal(size=(size, size)))[0]
    )
    for head in random.normal(size=(12, 2, rank)):
        inputs = random.normal(size=(4, 200, size)) @ mixing
        outputs = inputs @ (head @ planted).T + random.normal(0, 0.01, (4, 200, 2))
        tasks.append([Moments(x.T @ x, y.T @ x) for x, y in zip(inputs, outputs, strict=True)])
    start = random.normal(size=(rank, size))

    def plain(rate):
        basis = np.linalg.qr(start.T)[0].T
        for turn in range(40):
            pairs = [(fit_head(basis, task[turn % 4]), task[(turn + 1) % 4]) for task in tasks]
            gradient = sum(h.T @ (h @ basis @ batch.inputs - batch.outputs) for h, batch in pairs)
            basis = np.linalg.qr((basis - rate * gradient).T)[0].T
        return basis

    def distance(basis):
        return np.sin(subspace_angles(basis.T, planted.T).max())

    stalled = min(distance(plain(rate)) for rate in np.geomspace(1e-5, 1e-1, 9))
    assert distance(learn_basis(tasks, start)) < 0.05
    assert stalled > 0.5


def adaptation(**changes):
    context = np.append(np.zeros(LEADING), fit().numbers[0])
    return Adaptation(loaded(fit()), replace(fit().prior, **changes), context, STEP)


def drive_on(adapting, grip):
    line = Timeline([omni_drive(grip, 0.1, 0.05, count=6)])
    times = np.arange(0.0, line.stamps[-1], STEP)
    velocity, commands = line.velocity_at(times), line.mean_command(times - fit().latency, STEP)
    for step in zip(velocity, commands, velocity[1:], strict=False):
        adapting.update(*step)
    return adapting


def test_adaptation_finds_a_planted_grip_and_forgets_it_while_cruising():
    adapting, cruise = drive_on(adaptation(), 1.4), np.array([1.0, 0.0, 0.0])
    assert np.exp(adapting.numbers[GRIP]) == pytest.approx(1.4, rel=0.1)
    assert adapting.std[GRIP] < 0.5 * fit().prior.std[GRIP]
    for noise in np.random.default_rng(0).normal(0, 0.01, (1000, 2, 3)):
        adapting.update(cruise + noise[0], cruise, cruise + noise[1])
    assert adapting.numbers[GRIP] == pytest.approx(adapting.mean[GRIP], abs=0.02)
    assert adapting.std[GRIP] == pytest.approx(fit().prior.std[GRIP], rel=0.02)


def test_adaptation_keeps_to_its_bounds_and_to_the_numbers_that_are_free():
    low, std = fit().numbers[0] - 0.1, 0.15 * np.eye(len(NAMES))[GRIP]
    adapting = drive_on(adaptation(low=low, std=std), 1.4)
    assert low[GRIP] <= adapting.numbers[GRIP] < low[GRIP] + 0.03
    assert adapting.numbers[1:] == pytest.approx(adapting.mean[1:])


def test_adaptation_ignores_a_push_and_falls_back_when_nothing_fits():
    adapting, rest = drive_on(adaptation(), 1.4), np.zeros(3)
    learned = adapting.numbers.copy()
    adapting.update(rest, np.array([1.0, 0, 0]), np.array([-1.0, 0, 0]))
    adapting.update(rest, rest, rest * np.nan)
    assert adapting.numbers == pytest.approx(learned)
    for _ in range(20):
        adapting.update(rest, rest, np.ones(3))
    assert adapting.has_diverged
    assert adapting.numbers == pytest.approx(fit().numbers[0])
