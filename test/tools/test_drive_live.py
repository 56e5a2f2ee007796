"""`drive` as on a real robot: a process of its own, over DDS."""

import signal

import numpy as np
from conftest import ROBOT
from drive_rig import HALL
from graph import ZERO, Robot, parameter_file, running
from plant import Plant

from ocular_safety.logs.bags import Bag
from ocular_safety.logs.drive_log import floor_of


def test_it_waits_for_the_filter_drives_and_ends_with_zero_and_a_log(tmp_path):
    file = parameter_file(tmp_path, ROBOT, watchdog=False)
    with Robot(Plant(HALL, noise=0.005)) as robot:
        common = "--params", file, "--namespace", robot.namespace
        options = "--area", 6, 4, "--floor", "tiles", "--out", tmp_path
        with running("drive", *common, *options) as drive:
            robot.wait_for(lambda: robot.node.count_publishers("cmd_vel_smoothed") > 1, 150.0)
            with running("up", *common):
                robot.wait_for(lambda: abs(robot.plant.velocity[0]) > 0.15, 150.0)
                drive.send_signal(signal.SIGINT)
                robot.wait_for(lambda: drive.poll() is not None)
                assert (drive.returncode, robot.received[-1]) == (0, ZERO)
    assert floor_of(tmp_path / "tiles_1") == "tiles"
    with Bag(tmp_path / "tiles_1") as bag:
        assert bag.count([f"/{robot.namespace}/scan"]) > 5
        sent = [each.velocity for _, _, each in bag.records([f"/{robot.namespace}/cmd_vel"])]
    assert np.abs(sent)[:, 0].max() > 0.15
    assert not sent[-1].any()
