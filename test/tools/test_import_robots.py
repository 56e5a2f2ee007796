"""`import`, on the published files of real robots."""

import json
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest
from geometry_msgs.msg import Twist
from graph import Peer, running
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from typer.testing import CliRunner

from ocular_safety.cli.main import app
from ocular_safety.parameters.files import load_parameters
from ocular_safety.ros.doctor.diagnosis import diagnose
from ocular_safety.ros.doctor.survey import take_survey

MEASURED = "robot.braking=[1.0, 1.0, 2.0]", "robot.latency=0.1"
LACKING = {"alliander_panther/*": ["robot_radius=0.6"]}


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def imported(data, pattern, folder):
    files = sorted((data / "robots").glob(f"{pattern}.yaml"))
    given = [f"--set={each}" for each in (*MEASURED, *LACKING.get(pattern, ()))]
    (folder / "robot.yaml").write_text(run("import", *files, *given), encoding="utf-8")
    return folder / "robot.yaml"


@pytest.mark.parametrize(
    ("pattern", "top_speeds", "is_stamped", "zones"),
    [
        ("alliander_panther/*", (2.0, 0.0, 4.0), True, 1),
        ("clearpath_husky/*", (1.0, 0.0, 1.0), False, 0),
        ("clearpath_jackal/*", (2.0, 0.0, 4.0), False, 0),
        ("nav2_default_humble/*", (0.26, 0.0, 1.0), False, 1),
        ("nav2_default_jazzy/*", (0.5, 0.0, 2.0), False, 0),
        ("robotino_omni/nav2_params", (1.0, 1.0, 1.25), False, 0),
        ("robotino_omni/*", (1.0, 1.0, 1.25), False, 0),
        ("turtlebot3/burger", (0.5, 0.0, 2.5), True, 2),
        ("turtlebot3/waffle_pi", (0.5, 0.0, 2.5), True, 2),
    ],
)
def test_a_real_robot_imports_and_passes_check(
    data, tmp_path, pattern, top_speeds, is_stamped, zones
):
    file = imported(data, pattern, tmp_path)
    parameters = load_parameters(file)
    assert parameters.robot.max_velocity == top_speeds
    assert (parameters.cmd_vel_out_stamped, len(parameters.zones)) == (is_stamped, zones)
    assert json.loads(run("check", file, "--json"))["rows"][-1]["speed"] == top_speeds[0]


def test_the_husky_runs_in_a_namespace_with_its_own_topics(data, tmp_path):
    file, speeds = imported(data, "clearpath_husky/*", tmp_path), []
    with Peer() as husky, running("up", "--params", file, "--namespace", husky.namespace) as up:
        node, command, odometry = husky.node, Twist(), Odometry(child_frame_id="base_link")
        scan = LaserScan(angle_min=-3.14, angle_increment=0.01745, range_min=0.1, range_max=20.0)
        scan.header.frame_id, scan.ranges, command.linear.x = "base_link", [8.0] * 360, 0.25
        topics = "cmd_vel_out", "platform/odom/filtered", "sensors/lidar2d_0/scan"
        messages = command, odometry, scan
        publishers = [
            node.create_publisher(type(message), topic, 10)
            for message, topic in zip(messages, topics, strict=True)
        ]
        node.create_subscription(
            Twist,
            "platform_velocity_controller/cmd_vel_unstamped",
            lambda message: speeds.append(message.linear.x),
            10,
        )

        def send():
            scan.header.stamp = odometry.header.stamp = node.get_clock().now().to_msg()
            for publisher, message in zip(publishers, messages, strict=True):
                publisher.publish(message)

        node.create_timer(0.05, send)
        husky.wait_for(lambda: speeds[-3:] == [0.25] * 3 or up.poll() is not None, 150.0)
        assert up.poll() is None
        parameters = load_parameters(file)
        # Fast DDS repeats a lost announcement only every 3 s, which a short survey can miss.
        for seconds in (4.0, 8.0):
            with ThreadPoolExecutor(1) as pool:
                survey = pool.submit(take_survey, parameters, husky.namespace, seconds)
                husky.wait_for(survey.done, 60.0)
            if survey.result().status:
                break
        assert survey.result().status
        assert diagnose(parameters, survey.result()) == []
        scan.ranges[170:190] = array("f", [0.57] * 20)  # 2 cm ahead of the bumper
        husky.wait_for(lambda: speeds[-1] == 0.0 and husky.statuses[-1].action == "stop")
