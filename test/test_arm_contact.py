"""A peg under its force limit, and the calibration of that limit."""

import numpy as np
import pytest
from arms import READY, REST, panda, write_bag
from commands import error_of, json_of
from graph import parameter_file

from ocular_safety.calibration.contacts import contact_scores
from ocular_safety.evaluation import peg_runs
from ocular_safety.parameters.arm import ContactParameters
from ocular_safety.records.joints import JointState, Wrench
from ocular_safety.records.sensors import Transform
from ocular_safety.resources import resource
from ocular_safety.simulation.arm import scenes
from ocular_safety.stack.arm.ports import ArmPorts

CONTACT = {"contact.region": [0.0, -0.3, 0.2, 0.6, 0.3, 0.8], "contact.wrench_topic": "wrench"}


def insert(stiffness, is_filtered=True, parameters=None):
    parameters = parameters or peg_runs.peg_parameters()
    scene = scenes.hole(parameters, 0)
    scene.hole.stiffness = stiffness
    return peg_runs.insert(parameters, scene, 0, peg_runs.PEG_SPEED, is_filtered)


def test_a_peg_keeps_to_the_force_limit_and_is_faster_in_a_soft_hole():
    soft, stiff = insert(2_000.0), insert(20_000.0)
    assert max(soft["greatest_force"], stiff["greatest_force"]) <= 20.0
    assert soft["time"] < 0.6 * stiff["time"]
    assert insert(20_000.0, is_filtered=False)["greatest_force"] > 40.0


def test_the_calibrated_error_is_kept_below_the_limit():
    """The peg would be seated at 14 N."""
    result = insert(5_000.0, parameters=peg_runs.peg_parameters(8.0))
    assert (result["time"], 10.0 < result["greatest_force"] < 13.0) == (None, True)


@pytest.mark.parametrize(("stiffness", "score"), [(1000.0, 0.0), (3000.0, 4.0)])
def test_a_score_is_what_a_stiffer_spring_adds_within_a_fifth_of_a_second(stiffness, score):
    stamps, readings = np.arange(200) / 100.0001, np.zeros((200, 8))
    readings[:, 0], readings[:, 1] = stamps, 2000.0
    readings[:, 4], readings[:, 7] = -0.02 * stamps, 0.02 * stamps * stiffness
    assert contact_scores(readings, ContactParameters()) == [pytest.approx(score, abs=1e-3)]


def test_calibrate_contact_takes_the_conformal_rank_of_planted_jumps(tmp_path):
    """The arm stands still, so each step of the force comes unpredicted."""
    parameters, bag = panda(**CONTACT), tmp_path / "bag"
    ports, joints = ArmPorts(parameters), parameters.robot.joints
    mount = Transform("panda_link0", "sensor", (0.0, 0.0, 0.5), (1.0, 0.0, 0.0, 0.0))
    traffic = [(0.0, ports.tf_static, [mount])]
    for number, jump in enumerate(np.random.default_rng(0).permutation(np.arange(6.0, 15.0))):
        for step, force in enumerate((0.0, jump, jump, 0.0)):
            now = 1.0 + number + 0.05 * step
            traffic += [
                (now, ports.joint_states, JointState(now, joints, READY, REST, REST)),
                (now + 0.001, ports.wrench, Wrench(now, "sensor", (force, 0.0, 0.0))),
            ]
    write_bag(bag, traffic)
    file = parameter_file(tmp_path, resource("config/panda.yaml"), bundle="", risk=0.2, **CONTACT)
    found = json_of("calibrate-contact", bag, "--params", file)
    assert found == {"force_error": 13.0, "contacts": 9, "risk": 0.2}
    file = parameter_file(tmp_path, resource("config/panda.yaml"), bundle="", **CONTACT)
    assert "9 contacts, and a risk of 0.01 needs 99" in error_of(
        "calibrate-contact", bag, "--params", file
    )
