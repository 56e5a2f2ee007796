"""Thresholds, the stop recorder, and what stops seen in service do."""

import dataclasses
import math

import numpy as np
import pytest
from camera_rig import DRY, Rig, everywhere

from ocular_safety.bundle.files import bundle_for
from ocular_safety.calibration.recorder import StopRecorder
from ocular_safety.conformal.threshold import leaf_thresholds, samples_needed, split_threshold
from ocular_safety.records.knowledge import UNSEEN, Context
from ocular_safety.records.sensors import Command, Odometry
from ocular_safety.stack.calibration_node import CalibrationNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import CALIBRATION, DYNAMICS

ZERO_AT = 1.0


@pytest.mark.parametrize(("count", "risk"), [(99, 0.01), (19, 0.1), (50, 0.1), (299, 0.01)])
def test_coverage_is_as_the_order_statistics_say(count, risk):
    # A uniform score lies below a threshold with a probability equal to that threshold.
    draws = np.random.default_rng(0).random((4000, count))
    coverage = np.mean([split_threshold(scores, risk) for scores in draws])
    assert 1 - risk - 0.1 / count <= coverage <= 1 - risk + 1 / (count + 1)


@pytest.mark.parametrize(("risk", "needed"), [(0.01, 99), (0.1, 9), (0.03, 33), (0.5, 1)])
def test_too_few_scores_give_no_threshold(risk, needed):
    assert samples_needed(risk) == needed
    assert split_threshold(np.arange(needed - 1.0), risk) == math.inf
    assert split_threshold(np.arange(float(needed)), risk) == needed - 1


def test_each_leaf_gets_its_own_threshold():
    leaves = np.arange(40_000) % 2
    scores = np.random.default_rng(0).exponential(1 + 4 * leaves)
    expected = [math.log(10), 5 * math.log(10), math.inf]
    assert leaf_thresholds(scores, leaves, 3, 0.1) == pytest.approx(expected, rel=0.03)


def stopping(braking=2.0, speed=1.0, steady_from=0.0, heading=3.1):
    """Times, commands and poses, with 0.1 s of latency."""
    for tick in range(80):
        now = tick / 20
        slowing = min(max(now - ZERO_AT - 0.1, 0.0), speed / braking)
        way = speed * (min(now, ZERO_AT + 0.1) + slowing) - braking * slowing**2 / 2
        command = 0.0 if now >= ZERO_AT else speed if now >= steady_from else speed / 2
        pose = 5.0 + way * math.cos(heading), way * math.sin(heading), heading
        yield now, np.array([command, 0.0, 0.0]), pose


def recorded(samples, stretches=(1, 1), familiar=True):
    """The ground changes from one stretch to the other 1.2 m from the start."""
    recorder, stops = StopRecorder(), []
    cells = np.repeat(stretches, [22, 18])[:, None].repeat(40, axis=1)
    flags = np.array([True, familiar])
    recorder.context = Context(0.0, "", "", (-1.0, -2.0, 0.0), 0.1, cells, np.eye(2), flags)
    for now, command, pose in samples:
        recorder.on_command(now, command)
        stops.append(recorder.on_pose(now, pose))
    return [stop for stop in stops if stop]


def test_a_planted_stop_is_measured():
    (stop,) = recorded(stopping())
    assert stop.velocity == pytest.approx([1.0, 0.0, 0.0], abs=1e-6)
    assert stop.path[-1] == pytest.approx([0.1 + 1.0 / (2 * 2.0), 0.0, 0.0], abs=1e-6)
    assert (stop.stretch, *stop.encoding) == (1, 0.0, 1.0)


@pytest.mark.parametrize(
    ("samples", "ground"),
    [
        (stopping(steady_from=0.7), {}),
        (stopping(speed=0.1), {}),
        (((t, c + (t == 1.2), p) for t, c, p in stopping()), {}),
        ((each for each in stopping() if not 1.1 < each[0] < 1.5), {}),
        (stopping(), {"stretches": (1, 0)}),
        (stopping(), {"stretches": (UNSEEN, UNSEEN)}),
        (stopping(), {"stretches": (9, 9)}),
        (stopping(), {"familiar": False}),
    ],
    ids=["unsteady", "creep", "resumed", "gap", "two floors", "unseen", "garbage", "unfamiliar"],
)
def test_a_stop_that_proves_nothing_is_not_recorded(samples, ground):
    assert recorded(samples, **ground) == []


@pytest.fixture(scope="module")
def on_dry():
    rig, heard = Rig(whole_stack=True), []
    rig.loop.listen(DYNAMICS, lambda now, dynamics: heard.append(dynamics))
    rig.drive(everywhere(DRY), 0.1)
    context = dataclasses.replace(heard[-1].context, cells=np.full((96, 96), DRY))
    return rig, dataclasses.replace(heard[-1], context=context)


def before_and_after(rig, dynamics, braking, stops):
    loop, heard = Lockstep([CalibrationNode(rig.parameters)]), []
    loop.listen(CALIBRATION, lambda now, calibration: heard.append(calibration))
    for start in 10.0 * np.arange(stops):
        context = dataclasses.replace(dynamics.context, stamp=start)
        loop.publish(DYNAMICS, dataclasses.replace(dynamics, context=context))
        for now, command, pose in stopping(braking):
            loop.run_until(start + now)
            loop.publish(rig.ports.command_out, Command(loop.now, command))
            loop.publish(rig.ports.reference, Odometry(loop.now, "base_link", pose, (0, 0, 0)))
    return heard[0], heard[-1]


def test_long_stops_in_service_raise_their_own_threshold(on_dry):
    before, after = before_and_after(*on_dry, braking=1.0, stops=12)
    is_own = after.counts - before.counts == 12
    assert is_own.sum() == 1
    assert after.thresholds[is_own] > 2 * before.thresholds[is_own]
    assert (after.thresholds[~is_own] == before.thresholds[~is_own]).all()


def test_short_stops_in_service_lower_nothing(on_dry):
    before, after = before_and_after(*on_dry, braking=50.0, stops=120)
    assert after.counts.sum() == len(bundle_for(on_dry[0].parameters).stops.scores) + 120
    assert (after.thresholds == before.thresholds).all()


@pytest.mark.parametrize("spoil", [lambda part: part * np.nan, lambda part: part[:1]])
def test_a_garbage_model_scores_nothing(on_dry, spoil):
    rig, dynamics = on_dry
    model = dataclasses.replace(dynamics.model, braking=spoil(dynamics.model.braking))
    before, after = before_and_after(rig, dataclasses.replace(dynamics, model=model), 1.0, 1)
    assert (after.counts == before.counts).all()
