"""`falsify` against a planted weakness."""

from collections import Counter
from pathlib import Path

from commands import json_of
from conftest import ROBOT
from workers import in_this_process  # noqa: F401

from ocular_safety.logs.bag_log import read_bag_log
from ocular_safety.logs.measured_stops import measure_stops
from ocular_safety.parameters.files import load_parameters
from ocular_safety.progress import silent


def test_it_finds_overstated_braking_and_saves_what_replays_and_trains(tmp_path):
    # Ice gives 0.83 to 1.13 m/s², so only the worst of it, met at speed, defeats this claim.
    planted, cache = tmp_path / "robot.yaml", ("--cache", tmp_path, "--filter", "ocular")
    planted.write_text(
        ROBOT.read_text("utf-8").replace("braking: [0.8,", "braking: [1.15,"), "utf-8"
    )
    folders = "--out", tmp_path / "found", "--export", tmp_path / "logs"
    result = json_of(
        "falsify", "--params", planted, "--suite", "full_speed", "--searches", 1, *folders
    )
    (row,) = result["rows"]
    assert row["collided"]

    (again,) = json_of("evaluate", "--replay", row["scenario"], "--params", planted, *cache)[
        "details"
    ]
    assert again["worst_impact"] == row["impact_speed"]
    (honest,) = json_of("evaluate", "--replay", row["scenario"], "--params", ROBOT, *cache)["rows"]
    assert honest["collisions"] == 0

    parameters = load_parameters(planted, overrides={"reference_odom_topic": "simulator/pose"})
    log = read_bag_log(Path(row["log"]), parameters, "", (), silent)
    (stop,) = measure_stops(log, parameters.robot, Counter(), silent)
    assert not log.is_exchangeable
    assert 0.7 < stop.velocity[0] ** 2 / (2 * stop.path[-1, 0]) < 1.15
