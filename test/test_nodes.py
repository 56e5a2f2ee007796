"""The nodes as processes, over real DDS."""

import json
import signal
import subprocess

import numpy as np
import pytest
from conftest import ROBOT, SIM
from graph import COMMAND, STEADY, ZERO, Peer, Robot, parameter_file, running
from PIL import Image
from plant import Plant, wall

from ocular_safety.parameters.schema import FILTER_NODE
from ocular_safety.resources import resource
from ocular_safety.ros.commands import SIMULATOR
from ocular_safety.ros.processes import Processes
from ocular_safety.stack.nodes import NODES


def test_up_passes_safe_commands_and_stops_a_robot_at_a_wall(tmp_path):
    file = parameter_file(tmp_path, ROBOT)
    plant = Plant([wall(7.0)], braking=(2.0, 2.0, 2.0), latency=0.05, noise=0.02)
    with Robot(plant) as robot, running("up", "--params", file, "--namespace", robot.namespace):
        robot.wait_until_driven()
        robot.command = STEADY
        robot.wait_for(lambda: set(robot.received[-10:]) == {STEADY})
        robot.command = (2.0, 0.0, 0.0)
        robot.wait(7.5)
        speeds = np.array(robot.received)[:, 0]
        assert speeds.max() > 1.9
        # A stalled machine rightly causes a zero, so the size of each step is tested in lockstep.
        falling = speeds[1:][np.diff(speeds) < 0.0]
        assert np.count_nonzero((falling > 0.1) & (falling < 1.9)) > 20
        robot.wait_for(lambda: robot.statuses[-1].action == "stop" and plant.gap() <= 0.15)
        assert plant.least_gap >= 0.03
        robot.command = (-0.3, 0.0, 0.0)
        robot.wait_for(lambda: plant.gap() > 0.3)


@pytest.mark.parametrize(
    ("stamped_in", "stamped_out"), [(False, False), (False, True), (True, False)]
)
def test_any_pair_of_command_types_works_and_a_signal_ends_in_zero(
    tmp_path, monkeypatch, stamped_in, stamped_out
):
    # As on a robot without Nav2: these hide the installed packages.
    for package in ("bond", "nav2_msgs"):
        (tmp_path / f"{package}.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    file = parameter_file(
        tmp_path,
        ROBOT,
        cmd_vel_in_stamped=stamped_in,
        cmd_vel_out_stamped=stamped_out,
        watchdog=False,
    )
    robot = Robot(Plant([]), stamped_in, stamped_out, quality=10)
    with robot, running("up", "--params", file, "--namespace", robot.namespace) as process:
        robot.wait_until_driven()
        robot.command = STEADY
        robot.wait_for(lambda: robot.received[-1] == STEADY)
        process.send_signal(signal.SIGINT if stamped_in else signal.SIGTERM)
        robot.wait_for(lambda: process.poll() is not None)
        robot.wait_for(lambda: robot.received[-1] == ZERO)
        assert robot.falls_silent()
        assert robot.received[-1] == ZERO


def test_up_gives_up_on_a_filter_that_cannot_start(tmp_path):
    file = parameter_file(tmp_path, ROBOT, cmd_vel_in_topic="/looped/cmd_vel")
    with running("up", "--params", file, "--namespace", "looped") as process:
        assert process.wait() == 1


def test_killing_any_slow_node_makes_the_filter_fall_back():
    def has_mode(mode, cause=""):
        return (
            peer.statuses
            and peer.statuses[-1].mode == mode
            and cause in peer.statuses[-1].mode_cause
        )

    with Peer() as peer, Processes(SIM, peer.namespace) as processes:
        for name in NODES:
            processes.start(name)
        processes.start(SIMULATOR, world=str(resource("sim/worlds/ice.yaml")), seed=0)
        for name in ("safety_context", "safety_dynamics", "safety_calibration"):
            peer.wait_for(lambda: has_mode("calibrated"), 150.0)
            processes.running.pop(name).kill()
            peer.wait_for(lambda name=name: has_mode("fallback", name.removeprefix("safety_")))
            processes.start(name)
        assert processes.running[FILTER_NODE].poll() is None


def test_the_demo_hits_the_wall_only_without_the_filter(tmp_path):
    result = subprocess.run(
        [COMMAND, "demo", "--json"], cwd=tmp_path, capture_output=True, timeout=280, check=False
    )
    assert result.returncode == 0, result.stderr
    runs = json.loads(result.stdout)
    assert (runs["filtered"]["collisions"], runs["filtered"]["reached_goal"]) == (0, True)
    assert runs["unfiltered"]["collisions"] > 0
    with Image.open(tmp_path / runs["animation"]) as animation:
        assert animation.n_frames > 50


def test_a_soak_reports_each_process_and_the_worst_latency():
    result = subprocess.run(
        [COMMAND, "bench", "--soak", "0.05", "--json"],
        capture_output=True,
        timeout=280,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    soak = json.loads(result.stdout)
    assert set(NODES) < set(soak["memory_mb"])
    assert all(len(sizes) == len(soak["seconds"]) for sizes in soak["memory_mb"].values())
    assert 0.0 < soak["latency"]["p50_us"] <= soak["latency"]["max_us"]
    assert soak["collisions"] == 0
