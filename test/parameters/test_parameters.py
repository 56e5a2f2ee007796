"""Parameter files, as people save them."""

import re

import pytest
import yaml
from conftest import ROBOT, robot_parameters

from ocular_safety import InputError
from ocular_safety.parameters.catalogue import flat_values
from ocular_safety.parameters.files import load_parameters
from ocular_safety.parameters.validation import validate

TEXT = ROBOT.read_text(encoding="utf-8")
VALUES = yaml.safe_load(TEXT)["/**"]


def load(tmp_path, content, namespace=""):
    file = tmp_path / "robot.yaml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_parameters(file, namespace)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        "---\n\n" + TEXT + "\n\n",
        TEXT.replace("/**:", "safety_filter:"),
        TEXT.replace("/**:", "/**/safety_filter:"),
        TEXT.replace("[2.0, 0.0, 2.0]", "[2, 0, 2.0]").replace("0.05", "5e-02"),
        TEXT.replace('"[[', "[[").replace(']]"', "]]"),
        TEXT + "controller_server:\n  ros__parameters:\n    frequency: 20.0\n",
        yaml.safe_dump({"/**": {"ros__parameters": flat_values(robot_parameters())}}),
    ],
    ids=range(10),
)
def test_the_same_values_saved_another_way_load_alike(tmp_path, content):
    assert load(tmp_path, content) == robot_parameters()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("margin", -1, "margin needs a number from 0.01 to 2, not -1"),
        ("margin", True, "margin needs a number from 0.01 to 2, not True"),
        ("margin", float("nan"), "margin needs a number from 0.01 to 2"),
        ("margin", "0,05", "margin needs a number from 0.01 to 2"),
        ("margn", 0.1, "margn is not a parameter (did you mean margin?)"),
        ("robot.latency", 100, "robot.latency needs a number from 0 to 1"),
        ("robot.braking", [0.8, 2.0], "robot.braking needs three numbers"),
        ("robot.braking", [-0.8, 0, 2], "robot.braking needs three numbers from 0 to 50"),
        ("robot.braking", [0, 0, 2], "robot.braking[0] needs a number from 0.01 to 50"),
        ("robot.kind", "omni", "robot.max_velocity[1] needs a number from 0.01"),
        ("robot.kind", "tank", "robot.kind needs differential or "),
        ("robot.footprint", "[[0, 0], [1, 1]]", "robot.footprint needs 3 to 64 corners"),
        ("robot.footprint", "[[0, 0], [1, 1], [1, 0], [0, 2]]", "no edges that cross"),
        ("robot.footprint", "[[250, 200], [250, -200], [-250, 0]]", "within 20 m"),
        ("cmd_vel_in_stamped", 1, "cmd_vel_in_stamped needs true or false"),
        ("cmd_vel_in_topic", "/cmd_vel", "cmd_vel_in_topic and cmd_vel_out_topic need to differ"),
        ("odom_topic", "my odom", "odom_topic needs a ROS topic name"),
        ("observation_sources", [], "observation_sources needs a list of 1 to 32"),
        ("rear.topic", "rear", "rear is not in observation_sources"),
        ("scan.type", "sonar", "scan.type needs scan"),
    ],
)
def test_a_bad_value_is_refused_by_name_with_what_it_needs(name, value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        robot_parameters(**{name: value})


def test_geometry_and_physics_have_no_default():
    with pytest.raises(InputError) as refusal:
        validate({})
    for name in ("kind", "max_velocity", "braking", "latency"):
        assert f"robot.{name} is missing" in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs parameters under"),
        ("margin: 0.1\n", "ros__parameters"),
        (TEXT + "    margin: 1.0\n", "margin is set twice"),
        (TEXT + "    robot.latency: 0.5\n", "robot.latency is set twice"),
        (TEXT.replace("    margin", "\tmargin"), "line 12"),
        (TEXT.encode("cp1252"), "not UTF-8"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_a_namespace_selects_its_own_section(tmp_path):
    def own(margin):
        return {"safety_filter": {"ros__parameters": {"margin": margin}}}

    content = yaml.safe_dump({"left": own(0.1), "/**": VALUES, "/right": own(0.2)})
    assert [load(tmp_path, content, name).margin for name in ("left", "/right")] == [0.1, 0.2]
    with pytest.raises(InputError, match="give the namespace"):
        load(tmp_path, content)


def test_a_bundle_is_found_beside_its_file(tmp_path):
    assert load(tmp_path, TEXT + "    bundle: my.bundle\n").bundle == str(tmp_path / "my.bundle")
