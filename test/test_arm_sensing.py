"""What an arm senses, against planted values."""

import math

import numpy as np
import pytest
from arms import READY, REST, panda, panda_filter

from ocular_safety.context.payload import PayloadEstimator
from ocular_safety.parameters.arm import ContactParameters
from ocular_safety.records.joints import JointMotion, JointState, Wrench
from ocular_safety.records.knowledge import UNSEEN
from ocular_safety.records.sensors import Cloud
from ocular_safety.sensing.arm.contact import Contact
from ocular_safety.simulation.arm.cameras import Cameras
from ocular_safety.simulation.arm.physics import ArmPhysics
from ocular_safety.simulation.arm.scenes import Hole, Scene, simulated_arm

JOINTS = panda().robot.joints
CREEP = np.full(7, 0.05)
PILLAR = np.array([[[-0.5, -0.1, 0.0], [-0.4, 0.1, 0.6]]])


def state(stamp, names=JOINTS, position=READY, velocity=REST):
    return JointState(stamp, tuple(names), np.array(position), np.array(velocity), np.zeros(0))


def obstacles(safety, number=0):
    source = safety.senses.robot.sources[number]
    return source["balls"][: source["count"], :3].copy()


def test_joints_are_matched_by_name_among_a_gripper_s():
    safety, order = panda_filter(), [7, 3, 0, 6, 1, 5, 2, 4]
    names, values = np.array([*JOINTS, "finger"])[order].tolist(), np.append(READY, 0.04)[order]
    safety.senses.on_joint_state(0.0, state(0.0, names, values, 0.1 * values))
    safety.senses.on_joint_state(0.0, state(0.0, ["finger"], [0.0], [0.0]))
    assert safety.senses.motion.latest.values.tolist() == [READY.tolist(), (0.1 * READY).tolist()]
    assert safety.step(0.0, CREEP, points=[]).output.any()


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (state(1.0, JOINTS[:6], READY[:6], REST[:6]), "panda_joint7 is missing"),
        (state(1.0, velocity=[]), "a position and a velocity"),
        (state(1.0, position=READY * math.nan), "not finite"),
        (state(1.0, [*JOINTS[:6], JOINTS[0]]), "named twice"),
        (state(1.0, "abcdefg"), "no message names"),
        (state(100.0), "use_sim_time"),
    ],
)
def test_unusable_joint_states_stop_the_arm_and_say_why(message, cause):
    safety = panda_filter()
    safety.senses.on_joint_state(1.0, message)
    decision = safety.step(1.0, CREEP, points=[])
    assert (decision.action, decision.output.any()) == ("stop", False)
    assert cause in decision.cause


@pytest.mark.parametrize("silent", ["joint states", "rear", "wrench"])
def test_a_sensor_that_falls_silent_stops_the_arm_by_name(silent):
    contact = {"contact.region": [1, 1, 1, 2, 2, 2], "contact.wrench_topic": "wrench"}
    safety, causes = panda_filter(**contact), []
    senses = safety.senses
    for now in np.arange(0.0, 1.0, 0.05):
        muted = silent if now > 0.4 else ""
        if muted != "joint states":
            senses.on_joint_state(now, state(now))
        if muted != "wrench":
            senses.on_wrench(now, Wrench(now, "", (0.0, 0.0, 0.0)))
        for name in senses.clouds.keys() - {muted}:
            senses.on_scan(now, name, Cloud(now, "panda_link0", np.full((1, 3), 5.0)))
        causes.append(safety.step(now, CREEP).cause)
    assert set(causes[:9]) == {""}
    assert set(causes[-5:]) == {f"{silent}: older than source_timeout"}


@pytest.mark.parametrize(
    ("cloud", "cause"),
    [
        (Cloud(0.0, "panda_link0", np.full((9, 3), math.nan)), "no point is valid"),
        (Cloud(0.0, "elsewhere", np.ones((9, 3))), "TF does not connect"),
        (Cloud(0.0, "", np.zeros((0, 3)), "the cloud has no float field 'x'"), "no float field"),
        (Cloud(0.0, "panda_link0", np.random.default_rng(0).random((90_000, 3))), "voxels"),
    ],
)
def test_an_unusable_cloud_stops_the_arm(cloud, cause):
    safety = panda_filter()
    safety.step(0.0, REST, (READY, REST), [])
    safety.senses.on_scan(0.0, "left", cloud)
    assert cause in safety.step(0.0, CREEP).cause


def test_the_arm_is_masked_out_and_what_it_hides_is_remembered_until_seen_to_be_gone():
    parameters, safety, random = panda(), panda_filter(), np.random.default_rng(0)
    pillar = np.array([[[0.55, -0.05, 0.0], [0.65, 0.05, 0.4]]])
    physics = ArmPhysics(parameters, Scene(READY, 1.0, pillar))

    def look(now, slew, boxes):
        """From behind the arm, which at a slew of zero stands before the pillar."""
        cameras, position = Cameras(parameters, physics, boxes, random), READY + slew * np.eye(7)[0]
        physics.place(position)
        safety.senses.frames.update(cameras.mounts)
        safety.senses.on_velocity(now, (position, REST))
        safety.senses.on_scan(now, "rear", cameras.cloud("rear", now))
        return obstacles(safety, 1)

    assert len(look(0.0, 0.0, pillar[:0])) == 0
    hidden, seen = look(0.1, 0.0, pillar), look(0.2, 1.5, pillar)
    assert np.abs(seen - seen.clip(*pillar[0])).max() < 0.01
    assert len(hidden) < 0.5 * len(seen) < 0.55 * len(look(0.3, 0.0, pillar))
    assert len(look(0.4, 0.0, pillar[:0])) > 0.5 * len(seen)
    # What is left lies behind the spheres of the base, which never moves aside.
    assert len(look(0.5, 1.5, pillar[:0])) < 0.5 * len(seen)
    physics.close()


@pytest.mark.parametrize(
    ("name", "share"), [("panda", 0.1), ("panda", 0.9), ("iiwa", 0.5), ("iiwa", 1.3)]
)
def test_the_payload_is_weighed_in_motion(name, share):
    parameters, random = simulated_arm(name), np.random.default_rng(0)
    rated, start = parameters.robot.max_payload, np.array([0.0, 0.4, 0.0, -1.4, 0.0, 1.2, 0.0])
    physics = ArmPhysics(parameters, Scene(start, share * rated, PILLAR[:0]))
    estimator = PayloadEstimator(parameters)
    for step in range(60):
        physics.drive(np.full(7, 0.3), 0.01)
        effort = physics.state[2] + random.normal(0.0, 0.1, 7)
        estimator.add(JointMotion(0.01 * step, physics.state[:2], effort))
    physics.close()
    payload = estimator.estimate(0.6)
    assert abs(payload.mass - share * rated) < payload.error < 0.12 * rated
    expected = UNSEEN if share > 1.0 else int(3 * share)
    assert payload.stretch(rated * np.array([1, 2, 3]) / 3) == expected
    assert estimator.estimate(5.0).stretch(np.array([rated])) == UNSEEN


def test_stiffness_is_bounded_at_the_risk_and_friction_is_found():
    random, shares, errors = np.random.default_rng(0), [], []
    for _ in range(60):
        hole = Hole(0.0, random.uniform(2000.0, 8000.0), random.uniform(0.3, 0.6))
        contact = Contact(ContactParameters(), risk=0.01)
        for height in np.arange(random.uniform(0.0, 0.001), -0.01, -0.00012):
            force = random.normal((0.0, 0.0, hole.push(height)), 0.2)
            contact.update(np.array([0.0, 0.0, height]), force)
        shares.append(contact.stiffness / hole.stiffness)
        errors.append(abs(contact.friction - hole.grip))
    assert np.sum(np.less(shares, 1.0)) <= 2
    assert np.median(shares) < 1.4
    assert np.median(errors) < 0.3
    contact.update(np.array([0.0, 0.0, 0.01]), np.zeros(3))
    assert contact.stiffness == 20_000.0
