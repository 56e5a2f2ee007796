"""The page docs/tuning.md: it names every cause, and each remedy on it has the effect it claims."""

import ast
import math
import re
from pathlib import Path

import numpy as np
import pytest
from arms import READY, panda_filter
from camera_rig import DRY, Rig, everywhere
from conftest import OMNI, make_filter, make_loop
from plant import box, wall
from walking import body, busy_loop

from ocular_safety.records.sensors import Cloud
from ocular_safety.stack.calibration_node import CalibrationNode

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "tuning.md").read_text(encoding="utf-8")
AHEAD, REST = (1.5, 0.0, 0.0), (0.0, 0.0, 0.0)
GRIPPY = {"robot.braking": [3.0, 0.0, 2.0]}
ZONE = {"polygons": ["near"], "near.type": "circle", "near.radius": 1, "near.action_type": "stop"}


def driven(changes, walls=(), command=AHEAD, seconds=4.0, **plant):
    loop = make_loop(walls, changes, **plant)
    return loop.plant, loop.drive(command, seconds)


def progress(changes, *arguments, **options):
    return driven(changes, *arguments, **options)[0].pose[0]


def last_output(command, axis=0):
    return lambda changes: driven(changes, command=command, seconds=2.5)[1][-1].output[axis]


def towards_a_wall(changes):
    return progress(changes, [wall(4.0)], seconds=3.0, braking=(3.0, 3.0, 2.0), latency=0.02)


def gap_on_a_slow_base(changes):
    return driven(changes, [wall(2.0)], braking=(0.5, 0.5, 2.0), latency=0.3)[0].least_gap


def up_to_a_wall(changes):
    loop = make_loop([wall(1.0)], changes)
    loop.safety.dock(True)
    loop.drive(AHEAD, 4.0)
    return loop.plant.pose[0]


def through_a_doorway(changes):
    return progress(changes, [*box(1.0, 0.77, 0.5), *box(1.0, -0.77, 0.5)])


def straightness(changes):
    return -abs(driven(changes, [wall(1.0, 0.9)])[0].pose[2])


def backwards_unseen(changes):
    loop = make_loop([], changes)
    loop.plant.field_of_view = math.pi
    return -loop.drive((-1.0, 0.0, 0.0), 1.0)[-1].output[0]


def with_beams(value, beams):
    def measure(changes):
        loop = make_loop([], changes)
        scan = loop.plant.scan

        def spoiled(now):
            clean = scan(now)
            clean.ranges[beams] = value
            return clean

        loop.plant.scan = spoiled
        return loop.drive(AHEAD, 1.0)[-1].output[0]

    return measure


def with_a_cloud_at(height):
    def measure(changes):
        safety = make_filter(**{"scan.type": "pointcloud", "scan.invalid_is_free": True, **changes})
        points = np.array([(0.6, y, height) for y in np.linspace(-0.3, 0.3, 100)])
        safety.senses.on_velocity(0.0, (1.0, 0.0, 0.0))
        safety.senses.on_scan(0.0, "scan", Cloud(0.0, "base_link", points))
        return safety.step(0.0, (1.0, 0.0, 0.0)).output[0]

    return measure


def with_scans_every(ticks):
    def measure(changes):
        loop = make_loop([], changes)
        loop.ticks_per_scan = ticks
        return -sum(each.action == "stop" for each in loop.drive(AHEAD, 4.0))

    return measure


def with_rare_commands(changes):
    loop = make_loop([], changes)
    loop.is_command_due = lambda tick: tick % 50 == 0
    return -sum(each.action == "stop" for each in loop.drive(AHEAD, 2.0))


def first_output(changes):
    return driven(changes, seconds=0.05)[1][0].output[0]


def reversing(changes):
    loop = make_loop([], changes, braking=(4.0, 4.0, 2.0))
    odometry = loop.plant.odometry

    def with_reference(now):
        if changes:
            loop.safety.senses.motion.on_reference(odometry(now))
        return odometry(now)

    loop.plant.odometry = with_reference
    loop.drive(AHEAD, 2.0)
    return -sum("reverses" in each.cause for each in loop.drive((-1.0, 0.0, 0.0), 2.0))


def from_a_weak_brake(changes):
    spin = 0.0, 0.0, 2.0
    return "too long" not in make_filter(**changes).step(0.0, spin, spin, []).cause


def jogging(joint, sign, points=()):
    """How far a joint gets that follows its commands exactly."""

    def measure(changes):
        safety = panda_filter(max_steering=0.0, **changes)
        position, velocity = READY, np.zeros(7)
        for step in range(200):
            command = 2.0 * sign * np.eye(7)[joint]
            velocity = safety.step(step * 0.02, command, (position, velocity), points).output
            position = position + 0.02 * velocity
        return sign * position[joint]

    return measure


def past_a_wall(changes):
    return progress(ZONE | changes, [wall(0.9, 1.2)], seconds=1.0)


def past_a_walker(changes):
    loop = busy_loop(box(0.0, 0.0, 11.0), [body((7.0, 2.5), (-1.0, 0.0))], changes)
    loop.drive(AHEAD, 4.0)
    return loop.plant.pose[0]


def past_a_corner(changes):
    return progress(changes, box(3.0, 1.2, 0.5))


def calibrated(decision):
    return decision.mode == "calibrated"


def on_dry_ground(changes):
    rig = Rig(changes, whole_stack=True)
    rig.drive(everywhere(DRY), 2.0, 1.0)
    return calibrated(rig.decisions[-1])


def with_rare_images(changes):
    rig = Rig(changes, whole_stack=True)
    rig.drive(everywhere(DRY), 2.0, 0.3)
    rig.drive(None, 0.9, 0.3)
    return calibrated(rig.decisions[-1])


def with_a_stalled_calibration_node(changes):
    rig = Rig(changes, whole_stack=True)
    rig.drive(everywhere(DRY), 0.5, 1.0)
    rig.loop.remove(next(node for node in rig.nodes if isinstance(node, CalibrationNode)))
    rig.drive(everywhere(DRY), 2.0, 1.0)
    return calibrated(rig.decisions[-1])


def without_a_camera(changes):
    rig = Rig({"camera.topic": "", **changes}, whole_stack=True)
    rig.drive(None, 1.0, 1.0)
    return -rig.nodes[0].filter.envelope()[:, 0].max()


ACKERMANN = {"robot.kind": "ackermann", "robot.min_turning_radius": 2.0}
# What is to grow, the parameters that have the symptom, and the remedy.
REMEDIES = [
    (towards_a_wall, {}, GRIPPY),
    (towards_a_wall, GRIPPY, {"robot.latency": 0.02}),
    (towards_a_wall, {"robot.max_slope": 0.05}, {"robot.max_slope": 0.0}),
    (gap_on_a_slow_base, {}, {"robot.braking": [0.5, 0.0, 2.0], "robot.latency": 0.3}),
    (up_to_a_wall, {"docking_margin": 0.2, "margin": 0.2}, {"margin": 0.05}),
    (up_to_a_wall, {"docking_margin": 0.2, "margin": 0.2}, {"docking_margin": 0.02}),
    (through_a_doorway, {"margin": 0.15}, {"margin": 0.05}),
    (straightness, {}, {"max_steering": 0.0}),
    (first_output, {}, GRIPPY),
    (first_output, {}, {"robot.deadband": [0.2, 0.0, 0.0]}),
    (last_output((1.0, 0.0, 1.0)), {}, {"cornering_share": 0.8}),
    (last_output((1.0, 0.0, 1.0)), {}, GRIPPY),
    (last_output(AHEAD), {"robot.max_velocity": [1, 0, 2]}, {"robot.max_velocity": [2, 0, 2]}),
    (last_output((0.0, 0.3, 0.0), 1), {}, OMNI),
    (last_output((0.3, 0.0, 0.3), 2), ACKERMANN, {"robot.min_turning_radius": 1.0}),
    (backwards_unseen, {}, {"creep_speed": 0.3}),
    (with_beams(math.nan, slice(170, 190)), {}, {"scan.invalid_is_free": True}),
    (with_beams(math.nan, slice(None)), {}, {"scan.invalid_is_free": True}),
    (with_beams(0.15, slice(170, 190)), {}, {"scan.sees_body": True}),
    (with_beams(0.27, slice(179, 182)), {}, {"scan.min_range": 0.3}),
    (with_a_cloud_at(0.1), {}, {"scan.min_height": 0.15}),
    (with_a_cloud_at(0.45), {}, {"scan.max_height": 0.4}),
    (with_scans_every(50), {}, {"source_timeout": 0.0}),
    (with_scans_every(50), {}, {"scan.source_timeout": 0.8}),
    (with_scans_every(120), {"source_timeout": 0.0}, {"max_source_timeout": 2.0}),
    (with_rare_commands, {}, {"command_timeout": 0.6}),
    (past_a_wall, {}, {"near.enabled": False}),
    (past_a_wall, {}, {"near.min_points": 200}),
    (past_a_walker, {}, {"people.deviation": 0.3}),
    (past_a_walker, {}, {"people.from_scans": False}),
    (past_a_corner, {"people.hidden_speed": 1.5}, {"people.hidden_speed": 0.0}),
    (on_dry_ground, {"risk": 0.0001}, {"risk": 0.01}),
    (with_rare_images, {}, {"context_timeout": 1.5}),
    (with_a_stalled_calibration_node, {}, {"calibration_timeout": 5.0}),
    (without_a_camera, {}, {"adaptation.floor": "dry"}),
    (reversing, {}, {"reference_odom_topic": "lidar_odom"}),
    (from_a_weak_brake, {"robot.braking": [0.8, 0.0, 0.1]}, GRIPPY),
    (jogging(0, 1, [(0.0, 0.35, 0.55)]), {"margin": 0.1}, {"margin": 0.03}),
    (jogging(0, 1), {"joint_margin": 0.3}, {"joint_margin": 0.05}),
    (jogging(5, -1), {"self_margin": 0.02}, {"self_margin": 0.0}),
    (jogging(0, 1), {"workspace": [-1, -1, 0, 1, 0.25, 2]}, {"workspace": [-1, -1, 0, 1, 1, 2]}),
]


@pytest.mark.parametrize(
    ("measure", "symptom", "remedy"), REMEDIES, ids=[next(iter(row[2])) for row in REMEDIES]
)
def test_a_remedy_helps(measure, symptom, remedy):
    assert f"`{re.sub('^(scan|near)[.]', 'NAME.', next(iter(remedy)))}" in PAGE
    assert measure(symptom | remedy) > measure(symptom) + 0.02


# The modules whose every phrase can reach the status, but for the mistakes of a library's caller.
SPEAKERS = (
    "filter/*.py",
    "sensing/**/*.py",
    "robots/*/envelope.py",
    "robots/*/l[ai]*.py",
    "conversions/obstacles.py",
    "dynamics/checks.py",
    "records/tracks.py",
    "stack/arm/ports.py",
)
RAISED = "not the shape|positions and|observation_sources|time needs|tracks need|must be|a ground"


def phrases(file):
    """Its strings of three words or more, as lists of the parts between an f-string's fields."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    skipped = {node.value for node in nodes if isinstance(node, ast.Expr)}  # docstrings
    for node in nodes:
        if node in skipped or not isinstance(node, ast.JoinedStr | ast.Constant):
            continue
        parts = getattr(node, "values", [node])
        skipped.update(parts)
        texts = [part.value for part in parts if isinstance(getattr(part, "value", None), str)]
        if re.search(r"[a-z]+ [a-z_.]+ [a-z]+", "".join(texts)):
            yield texts


def test_every_cause_is_on_the_page():
    files = [file for pattern in SPEAKERS for file in (ROOT / "ocular_safety").glob(pattern)]
    said = [texts for file in files for texts in phrases(file)]
    assert ["obstacle in the envelope"] in said
    missing = [
        texts
        for texts in said
        if not re.search(RAISED, "".join(texts)) and max(texts, key=len).strip(" :;") not in PAGE
    ]
    assert missing == [], "add these to docs/tuning.md"
