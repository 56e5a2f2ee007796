"""`import`, on small files."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ocular_safety import InputError
from ocular_safety.importing.assignments import read_assignments
from ocular_safety.importing.importer import import_files
from ocular_safety.importing.rendering import render
from ocular_safety.parameters.files import load_parameters

MEASURED = "robot.braking=[1.5, 0, 3]", "robot.latency=0.1"
NAV2 = """\
amcl:
  ros__parameters:
    robot_model_type: nav2_amcl::DifferentialMotionModel
    use_sim_time: True
velocity_smoother:
  ros__parameters:
    max_velocity: [0.6, 0.0, 1.5]
    min_velocity: [-0.6, 0.0, -1.5]
    max_decel: [-2.0, 0.0, -2.5]
    odom_topic: wheels/odom
local_costmap:
  local_costmap:
    ros__parameters:
      robot_base_frame: chassis
      robot_radius: 0.3
      plugins: [obstacles]
      obstacles:
        observation_sources: front
        front: {topic: front/scan, data_type: LaserScan}
"""


def node(name, **values):
    return yaml.safe_dump({name: {"ros__parameters": values}}, sort_keys=False)


def base(**values):
    return node("wheels", left_wheel_names=["left"], **values)


def monitor(**values):
    return node("collision_monitor", **values)


MUX = node("twist_mux", topics={"navigation": {"topic": "cmd_vel", "priority": 1}})


@pytest.fixture
def run(tmp_path):
    """The parameters as a node would load them, and the comments on one line."""

    def imported(*texts, given=(), measured=MEASURED, namespace=""):
        files = [tmp_path / f"{number}.yaml" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        text = render(import_files(files, read_assignments([*measured, *given]), namespace))
        (tmp_path / "out.yaml").write_text(text, encoding="utf-8")
        return load_parameters(tmp_path / "out.yaml"), re.sub(r"\n# +", " ", text)

    return imported


def test_values_carry_over_with_their_origin(run):
    parameters, text = run(NAV2)
    assert (parameters.robot.kind, parameters.robot_radius) == ("differential", 0.3)
    assert parameters.robot.max_velocity == (0.6, 0.0, 1.5)
    assert (parameters.base_frame_id, parameters.odom_topic) == ("chassis", "wheels/odom")
    assert parameters.sources["front"].topic == "front/scan"
    assert not parameters.use_sim_time
    assert "robot_radius: 0.3  # local_costmap.robot_radius (0.yaml:15)" in text


@pytest.mark.parametrize(
    "content",
    [
        NAV2.replace("\n", "\r\n").encode("utf-8-sig"),
        NAV2.encode("utf-16"),
        NAV2.replace("velocity_smoother:", "---\n/**/velocity_smoother:"),
        NAV2.replace("0.3", '"3e-1"').replace("True", "yes"),
        NAV2.replace("front/scan", "<robot_namespace>/front/scan"),
        NAV2.replace("[0.6, 0.0, 1.5]", "[0.6, 0, 0, 0, 0, 1.5]"),
        NAV2.replace("robot_radius: 0.3", "<<: {robot_radius: 0.3, robot_base_frame: other}"),
        NAV2.replace("robot_radius: 0.3", 'robot_radius: 0.3\n      footprint: "[]"'),
        NAV2 + "map_saver:\n  ros__parameters:\n",
        yaml.safe_dump({"/robot1": yaml.safe_load(NAV2)}),
    ],
    ids=range(10),
)
def test_the_same_robot_saved_another_way_imports_alike(run, content):
    assert run(content)[0] == run(NAV2)[0]


def test_all_that_is_missing_is_named_with_its_option(run):
    with pytest.raises(InputError) as refusal:
        run(monitor(cmd_vel_in_topic="raw"), measured=())
    for name in ("kind", "footprint", "max_velocity", "braking", "latency"):
        assert f"--set 'robot.{name}=" in str(refusal.value)
    with pytest.raises(InputError, match=r"robot\.braking=.*only cap it at \[2.0, 2.5\]"):
        run(NAV2, measured=())


@pytest.mark.parametrize(
    ("limits", "braking"),
    [
        ({"max_acceleration": 0.7}, 0.7),
        ({"max_acceleration": 0.7, "min_acceleration": -3.0}, 0.7),
        ({"max_acceleration": 0.7, "max_deceleration": -1.2}, 1.2),
        ({"max_deceleration": -1.2, "max_deceleration_reverse": 0.9}, 0.9),
        ({"max_acceleration": 0.7, "has_acceleration_limits": False}, 1.5),
        ({"max_acceleration": float("nan")}, 1.5),
        ({"max_acceleration": 9.0}, 1.5),
    ],
)
def test_a_configured_limit_only_caps_the_measured_braking(run, limits, braking):
    assert run(NAV2, base(linear={"x": limits}))[0].robot.braking == (braking, 0.0, 2.5)


def test_a_lower_reverse_speed_does_not_slow_driving_ahead_and_is_reported(run):
    parameters, text = run(NAV2.replace("[-0.6,", "[0.0,"))
    assert parameters.robot.max_velocity[0] == 0.6
    assert "min_velocity (0.yaml:8): the filter has one top speed" in text


def test_a_footprint_overrules_the_radius_and_padding_becomes_margin(run):
    outline = (
        'footprint: "[[1, 1], [-1, 1], [-1, -1]]"\n      footprint_padding: 0.2\n      plugins'
    )
    parameters, _ = run(NAV2.replace("plugins", outline))
    assert (parameters.robot.footprint, parameters.margin) == (((1, 1), (-1, 1), (-1, -1)), 0.2)


def test_an_ackermann_robot_gets_its_turning_radius(run):
    planner = {"motion_model": "Ackermann", "AckermannConstraints": {"min_turning_r": 0.8}}
    robot = run(NAV2, node("controller_server", Follow=planner))[0].robot
    assert (robot.kind, robot.min_turning_radius) == ("ackermann", 0.8)


@pytest.mark.parametrize(
    ("others", "types"),
    [
        ([], (False, False)),
        ([base()], (False, True)),
        ([base(use_stamped_vel=False)], (False, False)),
        ([base(use_stamped_vel=False), monitor(enable_stamped_cmd_vel=True)], (True, True)),
        ([node("bt_navigator", error_code_name_prefixes=["spin"])], (True, True)),
        ([node("/**", enable_stamped_cmd_vel=True)], (True, True)),
        ([base(), node("twist_mux", use_stamped=False)], (False, True)),
    ],
)
def test_command_types_follow_the_files_and_their_distribution(run, others, types):
    parameters, _ = run(NAV2, *others)
    assert (parameters.cmd_vel_in_stamped, parameters.cmd_vel_out_stamped) == types


def test_the_filter_goes_after_the_mux_and_never_feeds_it(run):
    wheels = base(use_stamped_vel=False, linear={"x": {"max_velocity": 2.0}})
    parameters, text = run(NAV2, MUX, wheels)
    assert parameters.cmd_vel_in_topic == "cmd_vel_out"
    assert parameters.cmd_vel_out_topic == "wheels/cmd_vel_unstamped"
    assert parameters.robot.max_velocity[0] == 2.0
    assert "Have twist_mux publish on cmd_vel_out" in text
    with pytest.raises(InputError, match="--set 'cmd_vel_out_topic=TOPIC'"):
        run(NAV2, MUX)
    with pytest.raises(InputError, match=r"cmd_vel is twist_mux\.topics\.navigation"):
        run(NAV2, MUX, given=["cmd_vel_out_topic=cmd_vel"])


def test_static_zones_carry_over_and_the_others_are_listed(run):
    zones = {
        "Near": {"type": "polygon", "action_type": "stop", "points": [1, 1, 0, 1, 0, 0]},
        "margin": {"type": "circle", "action_type": "limit", "radius": 2, "linear_limit": 0.2},
        "Ahead": {"type": "polygon", "action_type": "approach"},
        "Moving": {"type": "polygon", "action_type": "stop", "polygon_sub_topic": "shape"},
    }
    zones["Near"] |= {"max_points": 5, "sources_names": ["front"]}
    zones["margin"]["enabled"] = False
    parameters, text = run(NAV2, monitor(polygons=list(zones), **zones))
    near, circle = parameters.zones.values()
    assert (near.points, near.min_points) == (((1, 1), (0, 1), (0, 0)), 6)
    assert (circle.radius, circle.linear_limit, circle.enabled) == (2.0, 0.2, False)
    for words in ("polygon Ahead: the envelope", "polygon Moving: it has no", "Near.sources_names"):
        assert words in text
    assert run(NAV2, monitor(polygons=list(zones), **zones), given=["polygons=[]"])[0].zones == {}


def test_only_enabled_sources_and_short_timeouts_carry_over(run):
    sources = {
        "depth": {"type": "pointcloud", "topic": "points", "min_height": 0.2},
        "sonar": {"type": "range", "topic": "sonar", "source_timeout": 0.4},
        "never": {"topic": "rear", "source_timeout": 0.0},
        "broken": {"topic": "front/scan", "enabled": False},
    }
    settings = monitor(source_timeout=5.0, observation_sources=list(sources), **sources)
    parameters, text = run(NAV2, settings)
    timeouts = {name: source.source_timeout for name, source in parameters.sources.items()}
    assert timeouts == {"depth": 0.0, "sonar": 0.4, "never": 0.0}
    assert (parameters.source_timeout, parameters.sources["depth"].min_height) == (0.0, 0.2)
    for words in ("blind for 5 s", "blind for ever", "source broken: it is disabled"):
        assert words in text


@pytest.mark.parametrize("placeholder", ["substitute_me", "$(var frame)", "${FRAME}", "{{ a }}"])
def test_a_placeholder_is_never_taken_for_a_value(run, placeholder):
    parameters, text = run(NAV2, monitor(base_frame_id=placeholder))
    assert parameters.base_frame_id == "chassis"
    assert "is the placeholder" in text


def test_a_later_file_overrides_aloud_but_two_outlines_are_refused(run):
    parameters, text = run(NAV2, node("velocity_smoother", odom_topic="fused"))
    assert parameters.odom_topic == "fused"
    assert "overrides the earlier 'wheels/odom' (0.yaml:10)" in text
    other = NAV2.replace("0.3", "0.1")
    with pytest.raises(InputError, match=r"\(1.yaml:15\) and .*\(0.yaml:15\) differ"):
        run(NAV2, other)
    assert run(NAV2, other, given=["robot_radius=0.4"])[0].robot_radius == 0.4


def test_a_fleet_needs_a_namespace(run):
    robots = {"left": yaml.safe_load(NAV2), "right": yaml.safe_load(NAV2.replace("0.3", "0.5"))}
    parameters, text = run(yaml.safe_dump(robots), namespace="/right")
    assert parameters.robot_radius == 0.5
    assert "--namespace right" in text
    with pytest.raises(InputError, match="choose one with --namespace"):
        run(yaml.safe_dump(robots))


@pytest.mark.parametrize("name", ["on", "010", 'a"b: #c', "é\nmargin: 2", "a\u2028b"])
def test_a_users_text_stays_text(run, name):
    zone = {name: {"type": "circle", "action_type": "stop", "radius": 1.0}}
    parameters, _ = run(NAV2, monitor(base_frame_id=name, polygons=[name], **zone))
    assert (parameters.base_frame_id, parameters.margin, len(parameters.zones)) == (name, 0.05, 1)
    assert run(NAV2, given=[f"base_frame_id={name}"])[0].base_frame_id == name


@pytest.mark.parametrize(
    ("content", "given", "message"),
    [
        ("", [], "needs a node's name"),
        ("a: [1", [], "line 1"),
        (NAV2.replace("0.3", "0,3"), [], "robot_radius (0.yaml:15) needs a number, not '0,3'"),
        (NAV2.replace("0.3", "300"), [], "robot_radius needs a number from 0 to 10"),
        (NAV2.replace("0.6, 0.0, ", ""), [], "max_velocity (0.yaml:7) needs three numbers"),
        (NAV2.replace("wheels/odom", "my odom"), [], "is from velocity_smoother.odom_topic"),
        (NAV2, ["margin"], "--set needs NAME=VALUE"),
        (NAV2, ["margin="], "--set margin needs a value"),
        (NAV2, ["margn=1"], "did you mean margin?"),
        (NAV2, ["robot.latency=1"], "gives robot.latency twice"),
        (NAV2, ["robot.kind=[1]"], "robot.kind needs differential or"),
        (NAV2, ["robot.max_velocity=[1"], "--set robot.max_velocity: line 1"),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_by_its_cause(run, content, given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run(content, given=given)


def test_the_command_prints_the_file_or_json(tmp_path):
    (tmp_path / "nav2.yaml").write_text(NAV2)
    command = [Path(sys.executable).with_name("ocular-safety"), "import", tmp_path / "nav2.yaml"]
    command += [f"--set={each}" for each in MEASURED]
    plain, as_json = (
        subprocess.run(command + more, capture_output=True, text=True, timeout=60, check=True)
        for more in ([], ["--json"])
    )
    result = json.loads(as_json.stdout)
    assert (result["file"], result["parameters"]["robot_radius"]) == (plain.stdout, 0.3)
    assert result["wiring"][0] in plain.stderr
