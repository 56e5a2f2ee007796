"""Calibrating from arrays and a NumPy function, and the Gymnasium example."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from conftest import ROBOT
from gymnasium.utils.env_checker import check_env

from ocular_safety import InputError, calibrated_filter

STEP, LATENCY = 0.05, 0.1


def stops(brakings, top=2.0):
    """One episode for each braking, in closed form: time, command, velocity and pose."""
    times = np.arange(-20, 50) * STEP
    rows = []
    for speed, braking in zip(
        np.random.default_rng(0).uniform(0.2, top, len(brakings)), brakings, strict=True
    ):
        braked = np.clip(times - LATENCY, 0.0, speed / braking)
        place = speed * (np.minimum(times, LATENCY) + braked) - braking * braked**2 / 2.0
        rows.append([times, speed * (times < 0.0), speed - braking * braked, place])
    time, *ahead = np.hstack(rows)
    return time, *(np.outer(each, (1.0, 0.0, 0.0)) for each in ahead)


def braking_at(rate):
    return lambda velocity, command: (
        velocity + np.clip(command - velocity, -rate * STEP, rate * STEP)
    )


def least_gap_to_pass(safety, speed, time=0.0):
    for gap in np.arange(0.0, 4.0, 0.01):
        safety.reset()
        wall = [(0.25 + gap, y / 50) for y in range(-20, 21)]
        decision = safety.step(time, (speed, 0.0, 0.0), (speed, 0.0, 0.0), wall)
        if decision.action == "pass":
            return gap, decision.mode
    return np.inf, ""


TIME, COMMAND, VELOCITY, POSE = stops(np.random.default_rng(1).uniform(2.5, 3.5, 130))


@pytest.mark.parametrize(
    "given",
    [
        {"velocity": VELOCITY, "dynamics": braking_at(3.0)},
        {"pose": POSE, "dynamics": braking_at(5.0)},  # far too hopeful
        {"pose": POSE, "dynamics": lambda v, c: (braking_at(3.0)(v, c), 0.01 * (v != c))},
        {"pose": POSE},
    ],
    ids=["velocity", "wrong model", "model with std", "built-in model"],
)
def test_the_envelope_holds_the_planted_stop_and_never_expires(given):
    safety = calibrated_filter(ROBOT, TIME, COMMAND, **given)
    gap, mode = least_gap_to_pass(safety, 1.5, time=1e6)
    longest, declared = (1.5 * LATENCY + 1.5**2 / (2.0 * braking) for braking in (2.5, 0.8))
    assert mode == "calibrated"
    assert longest < gap < 0.7 * declared


def test_slow_stops_leave_high_speeds_to_robot_braking():
    time, command, velocity, _ = stops(np.full(130, 3.0), top=1.0)
    with pytest.warns(UserWarning, match="falls back above 1.00 m/s"):
        safety = calibrated_filter(
            ROBOT, time, command, velocity=velocity, dynamics=braking_at(3.0)
        )
    gap, mode = least_gap_to_pass(safety, 1.5)
    assert mode == "fallback"
    assert gap > 1.5**2 / (2.0 * 0.8)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pose": POSE}, "either velocity or pose"),
        ({"command": COMMAND[:, :2]}, r"command needs the shape \(9100, 3\)"),
        ({"time": 1000.0 * TIME}, "time needs seconds"),
        ({"velocity": np.where(TIME[:, None] > 0.0, np.nan, VELOCITY)}, "not finite in row 21"),
        ({"dynamics": lambda velocity, command: velocity[:, 0]}, "dynamics answers a batch"),
        ({"dynamics": lambda velocity, command: velocity}, "no finite stop"),
        ({"time": TIME[:3500], "command": COMMAND[:3500], "velocity": VELOCITY[:3500]}, "61 more"),
        ({"parameters": {"robot": {"kind": "differential"}}}, "robot.footprint is missing"),
    ],
)
def test_bad_input_is_named(changes, cause):
    given = {"parameters": ROBOT, "time": TIME, "command": COMMAND, "velocity": VELOCITY}
    with pytest.raises(InputError, match=cause):
        calibrated_filter(**{**given, "dynamics": braking_at(3.0), **changes})


@pytest.mark.filterwarnings("ignore:.*normalized space")
def test_the_gymnasium_example_is_safe_and_faster_than_robot_braking(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    example = importlib.import_module("gymnasium_filter")
    check_env(example.Rover(), skip_render_check=True)
    bare, declared, calibrated = example.main(episodes=5).values()
    assert (bare[:2], declared[:2], calibrated[:2]) == ((5, 0), (0, 5), (0, 5))
    assert calibrated[2] < 0.85 * declared[2]
