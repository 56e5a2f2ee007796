"""What was learned outlasts a restart."""

import json

import pytest
from conftest import SIM
from graph import Peer, parameter_file, running
from test_response import BLACK_ICE, DRY, Ride

from ocular_safety.bundle.files import bundle_for
from ocular_safety.errors import InputError
from ocular_safety.msg import Calibration, Context
from ocular_safety.parameters.files import load_parameters
from ocular_safety.stack.memory import Memory

NAMES = "safety_context", "safety_calibration"


def memories(ride, folder, namespace="/robot"):
    learners = ride.nodes[1], ride.nodes[3]
    return [
        Memory(node, folder, f"{namespace}/{name}")
        for node, name in zip(learners, NAMES, strict=True)
    ]


def learn(folder, floor, namespace="/robot"):
    ride = Ride(patches=[{**floor, "box": (3.0, 90.0, -20.0, 20.0)}, DRY])
    kept = memories(ride, folder, namespace)
    ride.stop_and_go(2, run_up=3.5, rest=2.7)
    for memory in kept:
        memory.save()
    return ride, kept


def test_bad_news_comes_back_whole_and_only_to_its_own_robot(tmp_path):
    before, _ = learn(tmp_path, BLACK_ICE)
    again, other = Ride(), Ride()
    memories(again, tmp_path)
    memories(other, tmp_path, "/other")
    assert again.nodes[3].learned() == before.nodes[3].learned() != other.nodes[3].learned()
    assert again.go(0.5, 4.0).braking < 1.0 < other.go(0.5, 4.0).braking


def test_a_belief_in_good_grip_is_not_stored(tmp_path):
    ride, _ = learn(tmp_path, {**DRY, "looks_like": "ice"})
    assert ride.braking > 5.0
    assert not list(tmp_path.iterdir())


def test_the_state_that_format_1_stored_opens(tmp_path):
    ride = Ride()
    context, calibration = memories(ride, tmp_path)
    leaf = {"scale": 1.2, "offset": 3.0, "missed_speed": 2.0, "since_shift": [5.0, 6.0]}
    stored = {
        context: {"stretches": [None, 0.9, None, None], "drive": None, "brakes": 4.0},
        calibration: [leaf] * len(ride.nodes[3].learned()),
    }
    for memory, learned in stored.items():
        state = {"format_version": 1, "bundle": ride.nodes[1].bundle_id, "learned": learned}
        memory.file.write_text(json.dumps(state))
    memories(ride, tmp_path)
    assert [ride.nodes[1].learned(), ride.nodes[3].learned()] == list(stored.values())
    assert "no longer fit" in ride.go(0.5, 4.0).filter.last.mode_cause


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 9}, "format version is 9"),
        ({"bundle": "other"}, "another bundle"),
        ({"learned": {"stretches": [1.0], "drive": None, "brakes": None}}, "damaged"),
        ({"learned": {"stretches": [None] * 4, "drive": -1.0, "brakes": None}}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_state_that_cannot_be_read_is_named_and_left_alone(tmp_path, change, cause):
    ride = Ride()
    file = memories(ride, tmp_path)[0].file
    state = {"format_version": 1, "bundle": ride.nodes[1].bundle_id}
    text = json.dumps(state | change) if change else '{"format_ver'
    file.write_text(text)
    with pytest.raises(InputError, match=f"{file.name}: .*{cause}"):
        memories(ride, tmp_path)
    assert file.read_text() == text


def test_the_nodes_take_it_up_over_ros(tmp_path):
    bundle = load_parameters(SIM).bundle
    adaptation = {"state_folder": str(tmp_path)}
    file = parameter_file(tmp_path, SIM, use_sim_time=False, bundle=bundle, adaptation=adaptation)
    stored = bundle_for(load_parameters(SIM)).thresholds(0.01)
    with Peer() as peer:
        learn(tmp_path, BLACK_ICE, peer.namespace)
        with (
            peer.listening(Context, "safety_filter/context") as contexts,
            peer.listening(Calibration, "safety_filter/calibration", latched=True) as calibrations,
            running("up", "--params", file, "--namespace", peer.namespace),
        ):
            peer.wait_for(lambda: contexts and calibrations, 100.0)
    assert contexts[-1].finding.startswith("dry slid at")
    assert (calibrations[-1].thresholds > stored).any()
