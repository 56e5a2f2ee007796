"""The simulator's physics, and small runs of the commands behind the documented figures."""

import numpy as np
import pytest
from commands import error_of, json_of
from conftest import ROBOT, SIM
from workers import in_this_process  # noqa: F401

from ocular_safety.bundle.files import read_bundle
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.simulation.physics import Physics
from ocular_safety.simulation.world import FLOORS, Patch, World

GRAVITY = 9.81


class Midpoint:
    def uniform(self, low, high):
        return (low + high) / 2


@pytest.mark.parametrize("speed", [1.0, 2.0])
@pytest.mark.parametrize("floor", FLOORS)
def test_a_skid_is_as_long_as_friction_says(floor, speed):
    physics = Physics(World(patches=[Patch(floor=floor, box=(-9, 9, -9, 9))]), Midpoint())
    for _ in range(300):
        physics.drive(speed, 0.0, 0.01)
    assert physics.velocity[0] == pytest.approx(speed, rel=0.02)
    start = physics.pose[0]
    for _ in range(300):
        physics.drive(0.0, 0.0, 0.01)
    skid = speed**2 / (2 * np.mean(FLOORS[floor].friction) * GRAVITY)
    # The motors take up to 0.03 s to lock the wheels.
    assert 0.95 * skid <= physics.pose[0] - start <= 1.05 * skid + 0.03 * speed
    physics.close()


def test_the_calibrated_filter_is_safe_and_loses_less_time():
    # These two courses are mostly dry or wet: on ice there is no time to gain.
    result = json_of("reproduce", "wall", "--runs", 2, "--seed", 1)
    rows = {row["filter"]: row for row in result["rows"]}
    for name in ("calibrated", "robot.braking alone"):
        assert (rows[name]["collisions"], rows[name]["arrived"]) == (0, 2)
    assert result["time_lost_ratio"] < 1.0


def test_held_out_stops_stay_inside_the_envelope():
    rows = json_of("reproduce", "stops", "--count", 9)["rows"]
    assert [(row["floor"], row["stops"]) for row in rows] == [(name, 3) for name in FLOORS]
    assert all(row["inside_envelope"] == row["within_threshold"] == 1.0 for row in rows)


def assert_knows_the_frictions(bundle):
    model = DynamicsModel(bundle.dynamics_model, 3, bundle.prototypes.shape[1])
    found = compact(model, bundle.manifest, bundle.prototypes)
    lengths = 2.0 * found.lag[:, -1, 0] + 2.0**2 / (2 * found.braking[:, -1, 0])
    frictions = np.array([np.mean(floor.friction) for floor in FLOORS.values()])
    # Commands take 0.05 s to reach motors that lag by 0.03 s.
    assert lengths == pytest.approx(2.0 * 0.08 + 2.0**2 / (2 * GRAVITY * frictions), rel=0.15)
    assert bundle.partition.leaf_count >= len(FLOORS)


def test_rebuild_bundle_trains_its_own_encoder(tmp_path):
    pytest.importorskip("torch")
    result = json_of("rebuild-bundle", tmp_path / "new.bundle", "--stops", 30)
    bundle = read_bundle(tmp_path / "new.bundle")
    assert result["scored_stops"] == len(bundle.stops.scores)
    assert_knows_the_frictions(bundle)


def test_rebuild_bundle_overwrites_nothing_but_a_bundle(tmp_path):
    assert "ends in .bundle" in error_of("rebuild-bundle", tmp_path / "robot.yaml")


def test_check_gives_the_textbook_stopping_distance():
    result = json_of("check", ROBOT)
    for row in result["rows"]:
        speed = row["speed"]
        assert row["stopping_distance"] == pytest.approx(speed * 0.1 + speed**2 / (2 * 0.8))
        assert row["stopping_distance"] < row["envelope"] < row["sensor_range"]
    assert result["sensor_range"] == result["rows"][-1]["sensor_range"]


def test_check_gives_no_floor_a_shorter_stop_than_its_friction_allows():
    rows = [row for row in json_of("check", SIM)["rows"] if row["floor"] in FLOORS]
    assert len(rows) == 4 * len(FLOORS)
    for row in rows:
        skid = row["speed"] ** 2 / (2 * FLOORS[row["floor"]].friction[0] * GRAVITY)
        assert skid < row["stopping_distance"] < 1.5 * skid + 0.2 * row["speed"]
