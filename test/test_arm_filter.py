"""The filter in front of an arm, against plants and solvers of the tests' own."""

import subprocess
import sys

import numpy as np
import pytest
from arms import READY, REST, drive, gantry, gaps, panda, panda_filter
from conftest import ROBOT
from scipy.optimize import minimize
from test_docs import ROOT, blocks

from ocular_safety import InputError, SafetyFilter
from ocular_safety.evaluation.arm_stopping import arm_stops
from ocular_safety.filter.closed_forms import solve_closed_form
from ocular_safety.records.joints import Wrench
from ocular_safety.simulation.arm.controllers import resolved
from ocular_safety.simulation.arm.scenes import clear_pose


def wall_below(body, gap):
    """Points a centimetre apart, `gap` below the ball of the payload."""
    x, y, z = body.tool_at(READY)[0]
    across = np.mgrid[-0.1:0.2:0.01, -0.2:0.3:0.01].reshape(2, -1).T
    return np.c_[across + np.array([x, y]), np.full(len(across), z - 0.05 - gap)]


def tool_command(body, *velocity):
    return resolved(body.tool_at(READY)[1], np.array(velocity))


def test_a_safe_command_passes_bit_for_bit():
    command = np.full(7, 0.1 + 0.2)
    decision = panda_filter().step(0.0, command, (READY, REST), [])
    assert (decision.action, decision.output.tolist()) == ("pass", command.tolist())


@pytest.mark.parametrize("kind", ["panda", "gantry"])
def test_no_plant_within_the_limits_gets_through_half_the_margin(tmp_path, kind):
    """Each joint has its own rate, and commands jump, with zeros among them."""
    parameters = panda(bundle="") if kind == "panda" else gantry(tmp_path)
    safety, random, nearest = SafetyFilter(parameters), np.random.default_rng(0), []
    body, robot = safety.senses.robot.body, parameters.robot
    for _ in range(8):
        position = clear_pose(body, random) if kind == "panda" else np.array([0.0, 0.25, 0.0])
        points = body.tool_at(position)[0] + random.normal(0.0, 0.2, (12, 3))
        points = points[gaps(body, position, points).min(axis=0) > parameters.margin]
        rates = np.multiply(robot.braking, random.choice([1.0, 1.5, 20.0], len(position)))
        velocity, sent, least = 0.0 * position, [0.0 * position] * random.integers(0, 3), np.inf
        safety.reset()
        for step in range(250):
            if step % 25 == 0:
                tool, jacobian = body.tool_at(position)
                command = resolved(jacobian, 5.0 * (random.choice(points) - tool))
                command *= random.random() > 0.2
            sent.append(safety.step(0.01 * step, command, (position, velocity), points).output)
            change = np.clip(sent.pop(0) - velocity, -0.01 * rates, 0.01 * rates)
            position, velocity = position + 0.01 * (velocity + change / 2.0), velocity + change
            least = min(least, gaps(body, position, points).min())
        nearest.append(least)
    assert min(nearest) > parameters.margin / 2.0
    assert np.median(nearest) < parameters.margin + 0.01


def test_a_link_a_centimetre_from_a_box_may_retreat_at_full_speed_and_come_no_nearer():
    safety = panda_filter()
    body = safety.senses.robot.body
    wall = wall_below(body, 0.01)
    _, decisions = drive(safety, READY, tool_command(body, 0.0, 0.0, 0.1), 0.5, wall)
    assert {decision.action for decision in decisions} == {"pass"}
    safety.reset()
    positions, decisions = drive(safety, READY, tool_command(body, 0.0, 0.0, -0.1), 3.0, wall)
    assert "obstacle" in decisions[0].cause
    assert min(gaps(body, each, wall).min() for each in positions[::10]) > 0.0095


def test_an_arm_at_rest_sets_off_whichever_of_many_points_binds():
    safety, random = panda_filter(), np.random.default_rng(0)
    body = safety.senses.robot.body
    for _ in range(60):
        points = random.uniform((-0.8, -0.8, 0.0), (0.8, 0.8, 1.2), (250, 3))
        points = points[gaps(body, READY, points).min(axis=0) > 0.08]
        safety.reset()
        assert safety.step(0.0, random.uniform(-2.0, 2.0, 7), (READY, REST), points).output.any()


def test_steering_slides_along_a_wall_and_without_it_the_path_is_kept():
    travelled = {}
    for steering in (0.0, 0.2):
        safety = panda_filter(max_steering=steering)
        body = safety.senses.robot.body
        command = tool_command(body, 0.0, 0.1, -0.03)
        positions, decisions = drive(safety, READY, command, 1.5, wall_below(body, 0.04))
        travelled[steering] = body.tool_at(positions[-1])[0][1]
        outputs = np.array([decision.output for decision in decisions])
        on_path = np.outer(outputs @ command / (command @ command), command)
        assert np.allclose(outputs, on_path) == (steering == 0.0)
        assert np.linalg.norm(outputs, axis=1).max() <= np.linalg.norm(command) * (1.0 + 1e-9)
    assert travelled[0.0] < 0.05 < 0.12 < travelled[0.2]


@pytest.mark.parametrize("start", [-0.01, 0.01], ids=["inside", "outside"])
def test_a_command_a_hundred_times_the_limit_passes_no_joint_limit(start):
    safety, first = panda_filter(), np.eye(7)[0]
    position = READY + first * (2.9671 - 0.05 + start)
    positions, decisions = drive(safety, position, 217.5 * first, 1.0)
    assert positions[:, 0].max() <= max(position[0], 2.9671 - 0.05) + 1e-9
    assert (decisions[-1].action, decisions[-1].cause) == ("stop", "a joint would pass its limit")
    _, decisions = drive(safety, positions[-1], -217.5 * first, 0.5, start=1.0)
    assert decisions[-1].output[0] < -1.0
    assert min(decision.output[0] for decision in decisions) >= -2.175


def test_braking_for_a_joint_limit_is_smooth():
    _, decisions = drive(panda_filter(), READY, 2.0 * np.eye(7)[0], 2.5)
    speeds = np.array([decision.output[0] for decision in decisions])
    assert speeds.max() == 2.0
    assert speeds[-1] < 0.01
    assert np.diff(speeds).min() > -2.5 * 4.0 * 0.01


def test_the_arm_stays_in_its_workspace_and_off_itself():
    safety = panda_filter(workspace=[-0.6, -0.6, 0.01, 0.5, 0.6, 1.2], max_steering=0.0)
    body = safety.senses.robot.body
    positions, decisions = drive(safety, READY, tool_command(body, 0.5, 0.0, 0.0), 2.0)
    reach = (body.pose(positions[-1])["centres"][:, 0] + body.chains[0]["radii"]).max()
    assert reach == pytest.approx(0.5 - 0.03, abs=0.002)
    assert "workspace" in decisions[-1].cause
    safety.reset()
    assert "itself" in drive(safety, READY, -np.eye(7)[5], 3.0)[1][-1].cause


def test_the_envelope_of_one_joint_is_the_textbook_stop_and_grows_with_the_payload():
    rows = [row for row in arm_stops(panda(bundle=""))["rows"] if row["joint"] == "panda_joint2"]
    assert rows[0]["envelope"] == pytest.approx(2.175 * (0.02 + 0.03) + 2.175**2 / (2 * 1.5))
    rows = [row for row in arm_stops(panda())["rows"] if row["joint"] == "panda_joint2"]
    light, medium, heavy, unknown = (row["envelope"] for row in rows)
    assert light < medium < heavy <= unknown
    assert [row["is_calibrated"] for row in rows] == [True, True, True, False]


def test_the_closed_forms_agree_with_a_general_solver():
    random, solved = np.random.default_rng(0), 0
    for _ in range(40):
        rows = random.normal(size=(3, 5))
        gradients, x = np.vstack([rows, np.ones(5)]).T.copy(), np.zeros(5)
        low, high = np.r_[random.normal(0.0, 0.4, 3), [-0.3] * 5], np.r_[[1e3] * 3, 0.0, [0.3] * 4]
        if solve_closed_form(gradients, low, high, x):
            limits = {"type": "ineq", "fun": lambda x, rows=rows, low=low: rows @ x - low[:3]}
            bounds = list(zip(low[3:], high[3:], strict=True))
            best = minimize(lambda x: x @ x, x * 0.0, bounds=bounds, constraints=limits, tol=1e-12)
            assert x == pytest.approx(best.x, abs=1e-3)
            solved += 1
    assert 10 < solved < 40


def test_a_solver_that_answers_nonsense_leaves_the_margin():
    safety = panda_filter()
    body = safety.senses.robot.body
    safety.solver.solve = lambda: np.full(8, 5.0)
    wall = wall_below(body, 0.1)
    positions, _ = drive(safety, READY, tool_command(body, 0.0, 0.0, -1.0), 1.0, wall)
    assert 0.029 < gaps(body, positions[-1], wall).min() < 0.04


def test_over_the_force_limit_the_tool_may_only_back_off():
    region = {"contact.region": [0.0, -0.3, 0.2, 0.6, 0.3, 0.8], "contact.wrench_topic": "wrench"}
    outputs = []
    for speed in (-0.01, 0.01):
        safety = panda_filter(**region)
        safety.senses.on_velocity(0.0, (READY, REST))
        safety.senses.on_wrench(0.0, Wrench(0.0, "", (0.0, 0.0, 25.0)))
        body = safety.senses.robot.body
        decision = safety.step(
            0.0, tool_command(body, 0.0, 0.0, speed), None, wall_below(body, 0.0)
        )
        outputs.append((decision.action, "force" in decision.cause))
    assert outputs == [("stop", True), ("pass", False)]


def test_a_live_speed_over_the_urdf_s_changes_nothing():
    safety = panda_filter()
    with pytest.raises(InputError, match="over the URDF's limit"):
        safety.reconfigure(panda(bundle="", **{"robot.max_velocity": [9.0] * 7}))
    assert safety.parameters == panda(bundle="")


def test_the_manual_s_example_prints_what_it_says(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = blocks("arms.md", "python")[0]
    exec(example, {})
    assert capsys.readouterr().out == example.rpartition("# ")[2]


def test_a_wheeled_robot_imports_nothing_of_an_arm():
    script = (
        "import sys; from ocular_safety.parameters.files import load_parameters;"
        "from ocular_safety.stack.nodes import build_all; build_all(load_parameters(sys.argv[1]));"
        "print([name for name in sys.modules if 'pinocchio' in name or '.arm.' in name])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, ROBOT], capture_output=True, timeout=280, check=True
    )
    assert done.stdout == b"[]\n"
