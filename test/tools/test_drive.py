"""`drive`: its manoeuvres, its area, its log, and what `--identify` finds."""

import math
import os
import shutil
import signal

import numpy as np
import pytest
from commands import error_of, json_of, output_of
from conftest import OMNI, ROBOT, SIM, robot_parameters
from drive_rig import HALL, Rig
from plant import FOOTPRINT, Plant, body_at, box, wall

from ocular_safety.logs.bags import Bag
from ocular_safety.logs.drive_log import DriveLog, floor_of
from ocular_safety.parameters.files import load_parameters
from ocular_safety.planning.drive.driver import Driver
from ocular_safety.planning.drive.identify import PROVISIONAL, Identification
from ocular_safety.planning.drive.room import Area
from ocular_safety.planning.drive.survey import Survey
from ocular_safety.planning.drive.tally import Tally
from ocular_safety.records.sensors import Command
from ocular_safety.resources import resource
from ocular_safety.simulation.simulator import TRUTH
from ocular_safety.simulation.world import Body
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import Ports
from ocular_safety.training.simulated.drive import AREA, hall, run_driver, simulated_drive

# Scans, IMU and wheels.
BARE = {"bundle": "", "camera.topic": "", "reference_odom_topic": ""}


def survey(plant, seconds, area=AREA, has_filter=True, **overrides):
    parameters = robot_parameters(**overrides)
    tally = Tally(parameters)
    driver = Driver(parameters, area, Survey(parameters, tally, np.random.default_rng(0)), seconds)
    return Rig(parameters, plant, driver, tally, has_filter=has_filter), tally


def skidding(walls=HALL, **options):
    plant = Plant(walls, noise=0.01, **options)
    plant.wheels_lock = True
    return plant


def test_on_ice_it_stays_inside_and_stops_often_from_every_speed():
    parameters, truth, zeros, sent = load_parameters(SIM, overrides=BARE), [], [], []

    def on_command(now, command):
        if sent and sent[-1][0] and not command.velocity.any():
            zeros.append((abs(truth[-1].velocity[0]), np.ptp(sent[-12:], axis=0).max()))
        elif sent and command.velocity.any() and not sent[-1].any() and zeros:
            assert math.hypot(*truth[-15].velocity[:2]) < 0.03  # it had long been at rest
        sent.append(command.velocity)

    inputs = [(TRUTH, lambda now, odometry: truth.append(odometry))]
    watcher = Component([*inputs, (Ports(parameters).command_out, on_command)], [])
    tally = simulated_drive(parameters, hall("ice", friction=0.085), 0, 120.0, [watcher])
    bounds = np.abs([body_at(each.pose).bounds for each in truth[::5]]).max(axis=0)
    assert (bounds < (6.0, 2.5, 6.0, 2.5)).all()
    speeds = [speed for speed, change in zeros if change == 0.0 and speed > 0.15]
    assert tally.stops == len(speeds) >= 25  # 125 in ten minutes
    assert np.histogram(speeds, 4, (0.2, 2.05))[0].min() >= 2  # the fastest go ahead at first
    assert max(speeds) > 1.8
    assert {row["manoeuvre"] for row in tally.rows() if row["count"]} == {
        *("straight", "turning", "step", "spin")
    }
    assert not sent[-1].any()
    assert math.hypot(*truth[-1].velocity) < 0.03


def test_it_varies_its_heading_from_stop_to_stop_and_stays_inside():
    rig, tally = survey(skidding(), 120.0)
    stops = []  # the speed and the true heading
    rig.driver.on_outcome = lambda outcome: stops.extend(
        (abs(velocity[0]), rig.robot.plant.pose[2])
        for velocity in outcome.manoeuvre.velocities[-1:]
        if outcome.is_complete and velocity[0]
    )
    assert (rig.run().reach < (6.0, 2.5)).all()
    speeds, headings = np.array(stops).T
    assert np.mean(np.abs(np.sin(headings)) > 0.5) >= 0.2  # over 30 degrees off the long axis
    assert np.median(np.abs(np.diff(headings))) > 0.15
    assert (speeds > 1.6).sum() >= 0.15 * tally.stops >= 4


def test_it_goes_where_the_count_is_least():
    rig, tally = survey(skidding(), 25.0)
    thin = next(cell for cell in tally.wanted if cell.kind == "turning")
    tally.counts.update({cell: wanted for cell, wanted in tally.wanted.items() if cell != thin})
    before = tally.stops
    rig.run()
    assert tally.stops - before <= tally.counts[thin] + 2
    assert tally.counts[thin] >= 8


def test_a_robot_that_cannot_see_behind_turns_round():
    plant = skidding()
    plant.field_of_view = math.radians(200.0)
    rig, tally = survey(plant, 70.0, Area(8.0, 4.0))
    robot = rig.run()
    assert (robot.reach < (4.0, 2.0)).all()
    assert sum(each[0] < 0.0 for each in robot.asked[-900:]) == 0
    assert tally.stops >= 12


def test_an_omni_robot_stops_sideways_too_and_goes_round_an_obstacle():
    plant = skidding([*HALL, *box(2.0, 0.0, 0.2)])
    rig, tally = survey(plant, 45.0, Area(8.0, 8.0), **OMNI)
    assert (rig.run().reach < 4.0).all()
    assert plant.least_gap > 0.05
    assert sum(row["count"] for row in tally.rows() if row["manoeuvre"] == "sideways") >= 2


def test_with_only_wheels_that_skid_it_ends_before_it_is_lost():
    rig, _ = survey(skidding([wall(4.0, math.pi / 2), wall(4.0, -math.pi / 2)]), 600.0)
    assert (rig.run().reach < (6.0, 2.5)).all()
    assert "no longer knows where it is" in rig.driver.problem


def test_a_floor_worse_than_robot_braking_ends_the_drive_at_a_low_speed():
    rig, _ = survey(skidding(braking=(0.3, 0.3, 2.0), speeding=(0.8, 0.8, 2.0)), 600.0)
    robot = rig.run()
    assert "--identify" in rig.driver.problem
    assert np.abs(robot.commands)[:, 0].max() <= 1.2
    assert (robot.reach < (6.0, 2.5)).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"has_filter": False}, "no filter reports"),
        ({"shadow": True}, "mode is shadow"),
        ({"enabled": False}, "mode is disabled"),
    ],
)
def test_it_does_not_move_without_a_working_filter(options, cause):
    rig, _ = survey(Plant(HALL), 10.0, **options)
    rig.run(until=lambda: rig.loop.now > 3.0)
    assert rig.robot.asked
    assert not np.any(rig.robot.asked)
    assert cause in rig.driver.link.problem(rig.loop.now)


def test_it_asks_for_zero_once_the_filter_dies_and_then_gives_up():
    rig, _ = survey(Plant(HALL), 600.0)
    rig.run(until=lambda: abs(rig.robot.plant.velocity[0]) > 0.2)
    rig.loop.remove(rig.filter)
    rig.loop.run_until(rig.loop.now + 0.6)
    rig.robot.asked.clear()
    rig.loop.remove(rig.robot)
    rig.loop.listen(*rig.robot.inputs[1])
    assert not np.any(rig.run().asked)
    assert "no filter reports" in rig.driver.problem


def test_it_waits_while_another_controller_drives():
    rig, _ = survey(Plant(HALL), 10.0)
    for step in range(1, 40):
        rig.loop.run_until(0.05 * step + 0.02)
        rig.loop.publish(rig.robot.ports.command_in, Command(0.0, np.array([0.1, 0.0, 0.0])))
    assert not rig.driver.has_moved


@pytest.mark.parametrize(("floor", "friction", "delay"), [("ice", 0.09, 0.05), ("dry", 0.7, 0.15)])
def test_identify_is_cautious_but_not_absurd(floor, friction, delay):
    overrides = BARE | PROVISIONAL | {"robot.max_velocity": [1.0, 0.0, 0.6]}
    parameters = load_parameters(SIM, overrides=overrides)
    steps = Identification(parameters.robot)
    world = hall(floor, friction=friction, body=Body(command_delay=delay))
    run_driver(parameters, world, 0, Driver(parameters, AREA, steps, 600.0))
    found = steps.result()
    assert 0.5 * 9.81 * friction < found["braking"][0] < 0.9 * 9.81 * friction
    assert delay + 0.02 < found["latency"] < delay + 0.12
    assert found["tested_velocity"][0] == pytest.approx(1.0, abs=0.03)
    assert steps.stops[0].speed < 0.12


def identified(walls):
    parameters = robot_parameters(**PROVISIONAL, **{"robot.max_velocity": [0.5, 0.0, 1.0]})
    steps = Identification(parameters.robot)
    driver = Driver(parameters, AREA, steps, 600.0)
    Rig(parameters, skidding(walls, braking=(0.5, 0.5, 1.0)), driver).run()
    return driver, steps


def test_identify_is_not_fooled_by_wheels_that_read_zero_at_once():
    found = identified(HALL)[1].result()
    assert 0.3 < found["braking"][0] < 0.5
    assert 0.6 < found["braking"][2] < 1.0
    assert 0.1 <= found["latency"] < 0.2


def test_identify_refuses_to_go_by_wheels_alone():
    driver, steps = identified([wall(4.0, math.pi / 2), wall(4.0, -math.pi / 2)])
    assert "wheels alone would hide a skid" in driver.problem
    assert not steps.stops


def test_identify_needs_only_a_footprint_and_prints_parameters(tmp_path):
    file = tmp_path / "outline.yaml"
    file.write_text(
        f"/**: {{ros__parameters: {{robot: {{footprint: '{np.array(FOOTPRINT).tolist()}'}}}}}}"
    )
    told = output_of("drive", "--identify", "--sim", "--params", file, "--area", 2, 2, "--seed", 0)
    assert "robot:\n  braking: [" in told


def test_logs_are_kept_apart_name_their_floor_and_count_next_time(tmp_path):
    arguments = "drive", "--sim", "--minutes", 0.15, "--out", tmp_path, "--seed", 0
    first = json_of(*arguments, "--floor", "wet")
    content = (tmp_path / "wet_1/wet_1.mcap").read_bytes()
    second = json_of(*arguments, "--floor", "wet", "--earlier", first["log"], "--params", ROBOT)
    assert (tmp_path / "wet_1/wet_1.mcap").read_bytes() == content
    assert (second["log"], floor_of(tmp_path / "wet_2")) == (str(tmp_path / "wet_2"), "wet")
    assert second["earlier_stops"] == first["stops"] > 0
    with Bag(tmp_path / "wet_1") as bag:
        assert {"/cmd_vel", "/odom", "/imu", "/scan", "/tf_static", "/camera/labels"} < {*bag.types}
        scan = next(bag.records(["/scan"]))[2]
    assert np.median(scan.ranges[265:276]) == pytest.approx(3.5, abs=0.03)  # the wall to the left
    earlier = "--earlier", first["log"], "--earlier", resource("sim/demo.bundle")
    assert json_of(*arguments, "--floor", "ice", *earlier)["earlier_stops"] >= 99


@pytest.mark.parametrize("tail", [b"", bytes(5000)], ids=["killed", "lost power"])
def test_a_log_that_was_never_closed_keeps_its_floor_and_all_but_its_end(tmp_path, tail):
    port, scan = Ports(load_parameters(ROBOT)).sources["scan"], Plant([]).scan(0.0)
    with DriveLog(tmp_path, "tiles") as log:
        write = dict(log.listener(load_parameters(ROBOT)).inputs)[port]
        assert "before anything was written" in error_of("replay", log.path, "--params", ROBOT)
        for scan.stamp in range(1, 2001):
            write(scan.stamp, scan)
        left = shutil.copytree(log.path, tmp_path / "left")  # what the disk holds at a kill
    file = left / "tiles_1.mcap"
    file.write_bytes(file.read_bytes() + tail if tail else file.read_bytes()[:-100])
    for path in (left, file):
        with Bag(path) as bag:
            stamps = [scan.stamp for _, _, scan in bag.records(["/scan"])]
        assert 1000 < len(stamps) < 2000
        assert (stamps, floor_of(path)) == (list(range(1, len(stamps) + 1)), "tiles")
    assert {file.name for file in log.path.iterdir()} == {"metadata.yaml", "tiles_1.mcap"}


def test_a_log_that_was_killed_just_after_closing_is_whole(tmp_path):
    port, scan = Ports(load_parameters(ROBOT)).sources["scan"], Plant([]).scan(1.0)
    with DriveLog(tmp_path, "tiles") as log:
        dict(log.listener(load_parameters(ROBOT)).inputs)[port](1.0, scan)
    (log.path / "unfinished").write_text("tiles")
    with Bag(log.path) as bag:
        assert [scan.stamp for _, _, scan in bag.records(["/scan"])] == [1.0]


def test_an_interrupt_stops_the_robot_and_leaves_a_readable_log(tmp_path, monkeypatch):
    count = Tally.on_command

    def interrupt(tally, now, command):
        count(tally, now, command)
        if abs(command.velocity[0]) > 0.3:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(Tally, "on_command", interrupt)
    result = json_of("drive", "--sim", "--params", ROBOT, "--out", tmp_path, "--seed", 0)
    assert result["seconds"] < 20.0
    with Bag(tmp_path / "dry_1") as bag:
        assert not list(bag.records(["/cmd_vel"]))[-1][2].velocity.any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--params FILE, --area LENGTH WIDTH, --floor NAME"),
        (("--sim", "--area", 1, 5), "--area needs two sides"),
        (("--sim", "--area", "nan", 5), "--area needs two sides"),
        (("--sim", "--floor", "../up"), "--floor needs"),
        (("--sim", "--floor", "tiles"), "floors are dry, wet, ice"),
        (("--sim", "--earlier", "nowhere"), "no such file"),
        (("--sim", "--identify", "--footprint", "[[0, 0]]"), "--footprint: robot.footprint"),
    ],
)
def test_bad_options_are_named_and_leave_nothing(tmp_path, arguments, cause):
    assert cause in error_of("drive", "--out", tmp_path, *arguments)
    assert not list(tmp_path.iterdir())
