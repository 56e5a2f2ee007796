"""Missing knowledge only tightens."""

import copy
import dataclasses
import math

import numpy as np
import pytest
from camera_rig import DRY, ICE, WET, Rig, everywhere

from ocular_safety.errors import InputError
from ocular_safety.filter.table import fold
from ocular_safety.records.motion import Doubt
from ocular_safety.stack.calibration_node import CalibrationNode
from ocular_safety.stack.context_node import ContextNode
from ocular_safety.stack.dynamics_node import DynamicsNode
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.ports import CALIBRATION, CONTEXT, DYNAMICS

SPEED = 1.0
DECLARED = SPEED * 0.1 + SPEED**2 / (2 * 0.8)  # the stop that robot.braking gives


def node(rig, kind):
    return next(each for each in rig.nodes if isinstance(each, kind))


def reach(rig):
    return node(rig, FilterNode).filter.envelope()[:, 0].max()


def cruising(floors, overrides=None):
    rig = Rig(overrides, whole_stack=True)
    rig.heard = {}
    for port in (CONTEXT, DYNAMICS, CALIBRATION):
        rig.loop.listen(port, lambda now, record, port=port: rig.heard.update({port: record}))
    rig.drive(floors, 2.0, SPEED)
    return rig


def assert_falls_back(rig, cause):
    decision = node(rig, FilterNode).filter.last
    assert decision.mode == "fallback"
    assert cause in decision.mode_cause
    assert decision.output.tolist() == [SPEED, 0.0, 0.0]
    assert reach(rig) >= DECLARED


def test_known_floors_shorten_the_envelope_in_order_of_grip():
    rigs = [cruising(everywhere(floor)) for floor in (DRY, WET, ICE, 9)]
    assert [rig.decisions[-1].mode for rig in rigs] == ["calibrated"] * 3 + ["fallback"]
    dry, wet, ice, unknown = map(reach, rigs)
    assert dry < wet < DECLARED
    assert wet < ice <= unknown


def speckled(x, y):
    """Known labels, in a mixture that no calibrated floor has."""
    random = np.random.default_rng(round(100 * x.max()))
    return random.choice([DRY, WET, ICE], x.shape, p=[0.6, 0.2, 0.2])


@pytest.mark.parametrize(
    ("floors", "overrides", "cause"),
    [
        (everywhere(DRY), {"bundle": ""}, "no bundle"),
        (None, {}, "has not seen"),
        (everywhere(9), {}, "unfamiliar"),
        (speckled, {}, "unfamiliar"),
        (everywhere(DRY), {"risk": 0.0001}, "too few stops"),
    ],
)
def test_without_knowledge_it_drives_on_and_says_why(floors, overrides, cause):
    rig = cruising(floors, overrides)
    assert_falls_back(rig, cause)
    assert cause in rig.decisions[-1].mode_cause


def test_a_camera_that_falls_silent_is_missed_and_welcomed_back():
    rig = cruising(everywhere(DRY))
    rig.drive(None, 0.8, SPEED)
    assert_falls_back(rig, "")
    rig.drive(everywhere(DRY), 1.5, SPEED)
    assert rig.decisions[-1].mode == "calibrated"


@pytest.mark.parametrize(
    ("kind", "cause"),
    [(ContextNode, "stale"), (DynamicsNode, "stale"), (CalibrationNode, "fallen silent")],
)
def test_a_dead_node_leaves_the_worse_of_what_is_declared_and_learned(kind, cause):
    optimist = {"robot.braking": [5.0, 0.0, 2.0]}
    rig = cruising(everywhere(DRY), optimist)
    rig.loop.remove(node(rig, kind))
    rig.drive(everywhere(DRY), 1.7, SPEED)
    decision = rig.decisions[-1]
    assert decision.mode == "fallback"
    assert cause in decision.mode_cause
    assert reach(rig) >= SPEED**2 / (2 * 0.085 * 9.81)  # the worst ice


@pytest.fixture(scope="module")
def heard():
    rig = cruising(everywhere(DRY))
    return rig.parameters.robot, rig.heard


def spoiled(record, path, change):
    record = owner = copy.deepcopy(record)
    *parents, name = path.split(".")
    for parent in parents:
        owner = getattr(owner, parent)
    with np.errstate(all="ignore"):
        setattr(owner, name, change(getattr(owner, name)))
    return record


@pytest.mark.parametrize(
    ("port", "path", "change", "cause"),
    [
        (DYNAMICS, "bundle", lambda _: "other", "different bundles"),
        (DYNAMICS, "context.bundle", lambda _: "other", "different bundles"),
        (DYNAMICS, "context.stamp", lambda stamp: stamp + 100.0, "stale"),
        (DYNAMICS, "context.cells", lambda cells: cells * 0 + 77, "has not seen"),
        (DYNAMICS, "context.encodings", lambda rows: rows * np.nan, "impossible"),
        (DYNAMICS, "model.braking", lambda part: part[:1], "wrong shape"),
        (DYNAMICS, "model.braking", lambda part: -part, "impossible"),
        (DYNAMICS, "model.speeds", lambda rows: np.where(rows == 2, np.inf, rows), "impossible"),
        (CALIBRATION, "bundle", lambda _: "other", "different bundles"),
        (CALIBRATION, "risk", lambda _: 0.5, "greater risk"),
        (CALIBRATION, "thresholds", lambda values: values * np.nan, "impossible"),
        (CALIBRATION, "thresholds", lambda values: values[:-1], "one threshold"),
        (CALIBRATION, "left", lambda values: values * 0, "not a tree"),
    ],
)
def test_a_garbage_message_only_tightens(port, path, change, cause):
    rig = cruising(everywhere(DRY))
    garbage = spoiled(rig.heard[port], path, change)
    for kind in (DynamicsNode, CalibrationNode):
        rig.loop.remove(node(rig, kind))
    rig.loop.publish(port, garbage)
    rig.drive(None, 0.1, SPEED)
    assert_falls_back(rig, cause)


@pytest.mark.parametrize("part", ["spread", "drift"])
def test_values_that_overflow_are_refused(heard, part):
    robot, records = heard
    dynamics = spoiled(records[DYNAMICS], f"model.{part}", lambda values: values * 0 + 1e308)
    dynamics.model.lag[:] = 0.0
    with pytest.raises(InputError):
        fold(dynamics, records[CALIBRATION], robot)


def test_no_entry_in_doubt_is_better_than_any_known_one(heard):
    robot, records = heard
    thresholds = records[CALIBRATION].thresholds.copy()
    thresholds[0] = math.inf
    calibration = dataclasses.replace(records[CALIBRATION], thresholds=thresholds)
    table, _ = fold(records[DYNAMICS], calibration, robot)
    in_doubt, braking = table.doubt[..., 0] != Doubt.NONE, table.braking[..., 0]
    assert set(table.doubt[..., 0].flat) == set(Doubt) - {Doubt.SHIFTED}
    assert braking[in_doubt].max() <= min(braking[~in_doubt].min(), robot.braking[0])
    assert table.lag[..., 0][in_doubt].min() >= table.lag[..., 0][~in_doubt].max()


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("bundle", lambda _: "other"),
        ("encodings", lambda rows: rows[:, :2]),
        ("encodings", lambda rows: rows * np.nan),
        ("encodings", lambda rows: rows.repeat(100, axis=0)),
    ],
)
def test_the_dynamics_node_survives_a_garbage_context(path, change):
    rig = cruising(everywhere(DRY))
    last = rig.heard[DYNAMICS]
    rig.notes.clear()
    rig.loop.publish(CONTEXT, spoiled(rig.heard[CONTEXT], path, change))
    assert rig.heard[DYNAMICS] is last
    assert "context" in rig.notes[0]


def test_a_weaker_robot_braking_applies_at_once_while_the_bundles_differ():
    rig = cruising(everywhere(DRY))
    rig.loop.remove(node(rig, DynamicsNode))
    rig.loop.publish(DYNAMICS, spoiled(rig.heard[DYNAMICS], "bundle", lambda _: "other"))
    safety = node(rig, FilterNode).filter
    robot = safety.parameters.robot.model_copy(update={"braking": (0.3, 0.0, 2.0)})
    safety.reconfigure(safety.parameters.model_copy(update={"robot": robot}))
    assert reach(rig) >= SPEED**2 / (2 * 0.3)


def test_the_worst_floor_outlasts_a_clock_jump_and_a_change_of_parameters():
    rig = cruising(everywhere(DRY), {"robot.braking": [5.0, 0.0, 2.0]})
    safety = node(rig, FilterNode).filter
    safety.advance(0.0)
    safety.reconfigure(safety.parameters.model_copy(update={"margin": 0.06}))
    safety.step(0.0, [SPEED, 0.0, 0.0], [SPEED, 0.0, 0.0], [])
    assert reach(rig) >= SPEED**2 / (2 * 0.085 * 9.81)


def test_a_pinned_floor_never_expires(heard):
    _, records = heard
    safety = FilterNode(cruising(None).parameters).filter
    safety.knowledge.pin(records[DYNAMICS], records[CALIBRATION], 1)
    safety.reset()
    assert safety.step(900.0, [SPEED, 0.0, 0.0], [SPEED, 0.0, 0.0], []).mode == "calibrated"
    assert safety.envelope()[:, 0].max() < DECLARED / 2.0
