"""What the stack learns from the robot's response, against what was planted in PyBullet."""

import math
from dataclasses import replace

import numpy as np
import pytest
from conftest import SIM

from ocular_safety.parameters.files import load_parameters
from ocular_safety.records.sensors import Command
from ocular_safety.simulation.simulator import COLLISIONS, Simulator
from ocular_safety.simulation.world import Body, Change, Patch, World
from ocular_safety.stack.component import Port
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.nodes import build_all
from ocular_safety.stack.ports import CONTEXT, Ports

EVERYWHERE = (-5.0, 90.0, -20.0, 20.0)
BLIND = {"camera.topic": ""}
DRY = {"floor": "dry", "friction": 0.8}
BLACK_ICE = {"floor": "ice", "looks_like": "dry", "friction": 0.1}


class Ride:
    def __init__(self, overrides=None, patches=(DRY,), **world):
        parameters = load_parameters(SIM, overrides=overrides)
        patches = [Patch(**{"box": EVERYWHERE, **patch}) for patch in patches]
        self.simulator = Simulator(parameters, World(patches=patches, **world), 0)
        self.nodes, self.ports = build_all(parameters), Ports(parameters)
        self.filter, self.loop = self.nodes[0].filter, Lockstep([self.simulator, *self.nodes])
        self.responses, self.actions, self.collisions = [], [], []
        self.loop.listen(COLLISIONS, lambda now, count: self.collisions.append(now))
        self.loop.listen(CONTEXT, lambda now, context: self.responses.append(context.response))
        self.loop.run_until(0.5)

    def go(self, speed, seconds):
        for _ in range(round(seconds * 20)):
            self.loop.publish(
                self.ports.command_in, Command(self.loop.now, np.array([speed, 0, 0]))
            )
            self.actions.append(self.filter.last.action)
            self.loop.run_until(self.loop.now + 0.05)
        return self

    def stop_and_go(self, times=1, run_up=3.0, rest=1.0):
        for _ in range(times):
            self.go(2.0, run_up).go(0.0, rest)
        return self

    @property
    def response(self):
        return self.responses[-1]

    @property
    def braking(self):
        """What a stop from top speed would rely on here."""
        motion = replace(self.filter.senses.motion.latest, velocity=(2.0, 0.0, 0.0))
        return self.filter.robot.braking_at(motion)[0]


@pytest.mark.parametrize("without", ["imu_topic", "reference_odom_topic"])
@pytest.mark.parametrize(("floor", "friction"), [("wet", 0.3), ("ice", 0.1)])
def test_a_slide_shows_the_friction_and_raises_no_alarm(floor, friction, without):
    ride = Ride({without: ""}, [{"floor": floor, "friction": friction}]).go(2.0, 3.5).go(0.0, 0.6)
    least, likeliest, greatest = ride.response.friction
    assert likeliest == pytest.approx(friction, rel=0.1)
    assert least <= friction <= greatest
    assert not any(response.finding for response in ride.responses)


def test_cruising_shows_nothing_and_confidence_fades_with_distance():
    ride = Ride(patches=[{"floor": "wet"}]).stop_and_go().go(0.5, 1.0)
    fresh = ride.response.friction
    faded = ride.go(0.5, 4.0).response.friction
    assert 0.0 < faded[0] < fresh[0] < fresh[2] < faded[2]
    assert faded[1] == fresh[1]
    assert ride.go(0.5, 8.0).response.friction == pytest.approx(
        (0, math.nan, math.inf), nan_ok=True
    )


def test_wheels_alone_show_no_friction():
    ride = Ride({**BLIND, "imu_topic": "", "reference_odom_topic": ""}).stop_and_go(2, rest=3.0)
    assert all(math.isnan(response.friction[1]) for response in ride.responses)
    assert ride.braking < 1.0


def test_a_floor_that_looked_dry_and_slid_is_remembered_until_three_stops_disprove_it():
    ride = Ride(patches=[{**BLACK_ICE, "box": (3.0, 9.0, -20.0, 20.0)}, DRY]).go(2.0, 3.0)
    assert ride.braking > 5.0
    assert ride.go(0.0, 0.4).braking < 0.98
    assert ride.response.finding.startswith("dry slid at")
    assert ride.go(2.0, 12.0).braking < 0.98
    assert ride.go(0.0, 1.0).braking > 5.0
    assert ride.go(0.5, 12.0).braking < 0.98
    assert ride.stop_and_go(3).go(0.5, 12.0).braking > 5.0


def test_black_ice_is_blamed_on_its_look_without_a_reference_odometry_too():
    patches = [{**BLACK_ICE, "box": (3.0, 90.0, -20.0, 20.0)}, DRY]
    ride = Ride({"reference_odom_topic": ""}, patches).stop_and_go(rest=2.5)
    assert ride.response.finding.startswith("dry slid at")


def test_it_takes_two_manoeuvres_to_overrule_the_camera_for_the_better():
    ride = Ride(patches=[{**DRY, "looks_like": "ice"}])
    assert ride.go(2.0, 3.0).braking < 1.0
    assert ride.go(0.0, 1.0).braking > 1.0
    assert ride.stop_and_go().braking > 5.0
    assert ride.go(0.5, 12.0).braking < 1.0


def test_without_a_camera_the_worst_floor_holds_until_the_response_shows_a_better_one():
    ride = Ride(BLIND).go(2.0, 3.0)
    assert ride.filter.last.mode == "calibrated"
    assert ride.braking < 1.0
    assert ride.go(0.0, 1.0).braking > 5.0
    assert ride.go(0.5, 12.0).braking < 1.0
    assert Ride({**BLIND, "adaptation.trust_distance": 0}).stop_and_go().braking < 1.0


def test_the_operator_names_the_floor_and_a_slide_overrules_that():
    ride = Ride({**BLIND, "adaptation.floor_topic": "floor"}, [BLACK_ICE]).go(0.0, 0.5)
    port = Port("floor", "std_msgs/msg/String")
    ride.loop.publish(port, "dry")
    assert ride.go(0.0, 0.3).braking > 5.0
    assert ride.go(2.0, 0.5).braking < 0.98
    ride.loop.publish(port, "dry")
    assert ride.go(2.0, 0.3).braking < 0.98


def test_an_unknown_floor_is_refused_by_name():
    with pytest.raises(ValueError, match="no floor 'lava', only dry, wet, ice"):
        build_all(load_parameters(SIM, overrides={"adaptation.floor": "lava"}))


def test_a_load_shows_in_speeding_up_before_any_stop_depends_on_it():
    ride = Ride(body=Body(motor_torque=5.0), changes=[Change(at=4.2, payload=30.0)]).stop_and_go()
    assert math.isnan(ride.response.load[1])
    ride.go(2.0, 1.0)
    assert ride.response.load[1] == pytest.approx((38.3 + 30.0) / 38.3, rel=0.15)
    assert 0.7 < ride.braking / ride.simulator.physics.hardest_braking() < 1.0


def test_worn_brakes_are_told_from_a_load():
    ride = Ride(changes=[Change(at=0.0, brakes=0.35)]).stop_and_go(2)
    truth = ride.simulator.physics.hardest_braking()
    assert math.isnan(ride.response.load[1])
    assert ride.response.brakes[1] == pytest.approx(truth / (0.8 * 9.81), rel=0.15)
    assert 0.7 < ride.braking / truth < 1.0


@pytest.mark.parametrize("push", [(0.8, 0.0), (-0.8, 0.0), (0.0, 0.8)])
def test_a_push_is_no_lasting_change(push):
    ride = Ride(changes=[Change(at=3.0, push=push)]).go(1.0, 4.0)
    assert not any(response.finding for response in ride.responses)
    assert ride.braking > 5.0


@pytest.mark.parametrize("is_probing", [False, True])
def test_only_a_probe_finds_black_ice_before_the_stop_at_a_wall(is_probing):
    patches = [{**BLACK_ICE, "box": (3.0, 90.0, -20.0, 20.0)}, DRY]
    ride = Ride({"adaptation.probing": is_probing}, patches, walls=[(12.0, 12.2, -5.0, 5.0)])
    assert bool(ride.go(2.0, 9.0).collisions) != is_probing
    assert (0.0 < ride.actions.count("probe") / len(ride.actions) < 0.1) == is_probing
