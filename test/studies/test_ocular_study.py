"""The study's measures against closed forms, its sensors against the maps, and one small run."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from ocular_safety.cli.reproduce_ocular import ocular
from ocular_safety.conformal.local_calibration import Scenes
from ocular_safety.errors import InputError
from ocular_safety.studies.ocular import comparison, sensitivity
from ocular_safety.studies.ocular.dynamics import MODEL, RISK, add_noise
from ocular_safety.studies.ocular.folds import Folds
from ocular_safety.studies.ocular.ground import CELL_SIZE, no_votes
from ocular_safety.studies.ocular.maps import FLOOR, MAPS, SLIPPERY, Map
from ocular_safety.studies.ocular.methods import DEFAULT_METHOD, METHODS, Blind, Fold
from ocular_safety.studies.ocular.recording import Conditions, Queries
from ocular_safety.studies.ocular.scoring import HeldOut, coverages, relative_volumes
from ocular_safety.studies.ocular.sensors import mislabel, open_sensor

SMALL = Conditions(places=600)


@pytest.fixture(scope="module")
def left_out() -> tuple[Fold, HeldOut]:
    return Folds(seed=0).leave_out(MAPS[1], SMALL)


@pytest.mark.parametrize(("volume", "coverage"), [(3.73, 0.995), (4.66, 0.998), (3.07, 0.991)])
def test_published_volumes_imply_the_published_coverage(volume: float, coverage: float) -> None:
    scale, unbiased = np.sqrt([volume]), np.zeros(1)
    assert relative_volumes(scale, unbiased) == pytest.approx(volume)
    assert coverages(scale, unbiased) == pytest.approx(coverage, abs=5e-4)


def test_closed_form_coverage_matches_sampling() -> None:
    mean, rest = np.array([[0.01, 0, 0, -0.015]]), (np.zeros((1, 4)), np.zeros((1, 2)))
    scores = MODEL.scores(*rest, add_noise(np.repeat(mean, 50_000, 0), np.random.default_rng(0)))
    sampled = np.mean(scores <= np.sqrt(1.5) * MODEL.region_radius(RISK))
    assert coverages(np.array([1.5]), MODEL.scores(*rest, mean)) == pytest.approx(sampled, abs=0.01)


def test_the_bare_model_has_the_published_mismatch(left_out: tuple[Fold, HeldOut]) -> None:
    fold, held_out = left_out
    accuracy = held_out.accuracy(METHODS["NoCP"](fold))
    assert (accuracy.coverage_id, accuracy.volume_id) == pytest.approx((0.9, 1.0))
    assert (accuracy.coverage_ood, accuracy.volume_ood) == pytest.approx((0.567, 0.28), abs=0.015)


def test_the_other_maps_log_is_blind_to_the_map_left_out(left_out: tuple[Fold, HeldOut]) -> None:
    altered = replace(MAPS[1], free=MAPS[0].free, slippery=())
    fold, _ = Folds(0, [MAPS[0], altered, *MAPS[2:]]).leave_out(altered, SMALL)
    assert np.array_equal(fold.other_maps.next_states, left_out[0].other_maps.next_states)
    assert not np.isin(left_out[1].log.queries.states, left_out[0].test_map.queries.states).any()


@pytest.mark.parametrize("map_", [MAPS[0], MAPS[4]], ids=["cone", "camera"])
def test_a_sensor_sees_each_floor_where_it_is(map_: Map) -> None:
    with open_sensor(map_) as sensor:
        votes = sensor(np.array([0.9, 0.6, 0.1]))
    for label in (FLOOR, SLIPPERY):
        points = (np.argwhere(votes[1 + label] > votes.sum(axis=0) / 2) + 0.5) * CELL_SIZE
        assert len(points) > 100
        assert map_.is_free(points).mean() > 0.97
        assert np.mean(map_.is_slippery(points) == (label == SLIPPERY)) > 0.99


def test_label_noise_swaps_the_share_asked_for() -> None:
    votes = no_votes(MAPS[0])
    votes[1 + FLOOR] = 1
    noisy = mislabel(votes, 0.2, np.random.default_rng(0))
    assert noisy.mean(axis=(1, 2)) == pytest.approx([0, 0.8, 0.2, 0], abs=0.03)


class Constant(Blind):
    def __init__(self, scale: float) -> None:
        self.scale = scale

    def scales(self, scenes: Scenes, queries: Queries) -> np.ndarray:
        return np.full(len(queries.place), self.scale)


def test_a_researchers_method_is_scored_and_checked() -> None:
    methods = {"wide": lambda fold: Constant(1.1), "broken": lambda fold: Constant(np.nan)}
    results = comparison.compare(methods, MAPS[:2], trials=1, conditions=SMALL)
    assert next(results).row()["volume_id"] == pytest.approx(1.21)
    with pytest.raises(InputError, match="finite, positive scale"):
        next(results)


def test_the_bare_model_arrives_where_no_floor_slips() -> None:
    dry = replace(SMALL, test_slip=0.0)
    results = comparison.compare({"NoCP": METHODS["NoCP"]}, MAPS[1:3], trials=1, conditions=dry)
    assert [result.row()["success"] for result in results] == [1, 1]


def test_the_command_reports_and_draws(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    pytest.importorskip("torch")
    methods = {name: METHODS[name] for name in ("NoCP", DEFAULT_METHOD)}
    results = list(comparison.compare(methods, MAPS[:2], trials=1, conditions=SMALL))
    cases = [("test slip", 1.5, replace(SMALL, test_slip=1.5 * SMALL.test_slip))]
    monkeypatch.setattr(comparison, "compare", lambda **_: results)
    monkeypatch.setattr(sensitivity, "sensitivity", partial(sensitivity.sensitivity, cases=cases))
    app = typer.Typer()
    app.command()(ocular)
    options = ["--quick", "--out", str(tmp_path)]

    report = json.loads(CliRunner().invoke(app, [*options, "--json"]).stdout)
    for row in report["rows"]:
        calibrated = row["method"] == report["default_method"]
        assert row["coverage_ood"] == pytest.approx(0.9 if calibrated else 0.567, abs=0.02)
        assert row["success"] == calibrated
    assert len(report["rows"]) == 4
    assert report["sensitivity"][0]["coverage_ood"] < 0.8
    assert {path.name for path in tmp_path.iterdir()} == {"trajectories.png", "leaves.png"}
    assert "published" in CliRunner().invoke(app, options).stdout
