"""From logs to a bundle, against planted stops."""

from dataclasses import replace

import numpy as np
import pytest
from commands import error_of, json_of
from conftest import ROBOT, robot_parameters
from logged import LATENCY, planted_log, table_of
from onnx_models import dynamics_model
from scipy.signal import lfilter
from scipy.special import ndtr

from ocular_safety.bundle.files import read_bundle
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.conformal.threshold import samples_needed, split_threshold
from ocular_safety.errors import InputError
from ocular_safety.evaluation.experiments.own_logs import try_own_logs
from ocular_safety.progress import silent
from ocular_safety.training import pipeline
from ocular_safety.training.directions import narrow_directions
from ocular_safety.training.pipeline import Options, calibrate_logs
from ocular_safety.training.splits import block_length, choose_fitting, run_length
from ocular_safety.training.stop_scores import stops_in

PARAMETERS = robot_parameters(risk=0.05)
OWN = Options(model=dynamics_model(loss=0.1, std=0.005, features=1), latency=LATENCY)


def stops(count, braking=2.0, seed=0, top=2.0, **manner):
    random = np.random.default_rng(seed)
    speeds, shares = random.uniform(0.3, top, count), random.uniform(0.9, 1.1, count)
    return planted_log(speeds, braking * shares, seed, **manner)


def saved(log, file):
    table_of(log).to_csv(file, index=False)
    return file


def test_calibrate_finds_planted_floors_and_coverage_finds_a_change(tmp_path, monkeypatch):
    dry, ice = saved(stops(120, 4.0), tmp_path / "a.csv"), saved(stops(30, 1.0), tmp_path / "b.csv")
    bundle = tmp_path / "robot.bundle"
    command = "calibrate", f"<i>={dry}", f"ice={ice}", "--params", ROBOT, "--output", bundle
    result = json_of(*command)
    assert result["latency"] == pytest.approx(LATENCY, abs=0.02)
    frictions = [row["estimates"]["friction"]["value"] for row in result["floors"]]
    assert frictions == pytest.approx([4.0 / 9.81, 1.0 / 9.81], rel=0.1)
    assert [row["more_stops"] for row in result["floors"]] == [0, 111 - 30]
    assert "<i>" not in (tmp_path / "robot.html").read_text(encoding="utf-8")

    same, worse = saved(stops(60, 4.0, 1), tmp_path / "c.csv"), saved(stops(20, 3.0), ice)
    assert json_of("coverage", bundle, f"<i>={same}")["rows"][0]["coverage"] >= 0.95
    assert "overran" in error_of("coverage", bundle, f"<i>={worse}")
    assert "calibrated for none of these stops" in error_of("coverage", bundle, f"ice={worse}")
    assert "no floor 'wet', only <i>, ice" in error_of("coverage", bundle, f"wet={same}")
    assert "only new logs" in json_of("coverage", bundle, f"<i>={dry}")["notes"][-1]

    def notes(added):
        text = ROBOT.read_text(encoding="utf-8") + f"    bundle: robot.bundle\n    {added}\n"
        (tmp_path / "robot.yaml").write_text(text, encoding="utf-8")
        return " ".join(json_of("check", tmp_path / "robot.yaml")["notes"])

    assert "no camera, so all ground counts as the bundle's worst floor" in notes("")
    assert "made without a camera" in notes("camera: {topic: labels, info_topic: info}")
    assert "too few stops for a risk of 0.001" in notes("risk: 0.001")

    def interrupt(*arguments):
        raise KeyboardInterrupt

    whole = bundle.read_bytes()
    monkeypatch.setattr(pipeline, "fit_model", interrupt)
    assert "interrupted" in error_of(*command)
    assert bundle.read_bytes() == whole
    assert not read_bundle(bundle).has_camera


def test_an_output_that_cannot_be_written_is_refused_before_any_log_is_read():
    given = "absent.csv", "--params", ROBOT, "--output"
    assert "ends in .bundle" in error_of("calibrate", *given, ".")
    assert "is a file" in error_of("calibrate", *given, ROBOT / "a" / "robot.bundle")
    assert "is a file" in error_of("randomize", *given, ROBOT)
    assert "is a file" in error_of("drive", "--sim", "--out", ROBOT)


def test_gentle_driving_never_shortens_the_envelope():
    with pytest.raises(InputError, match="too few abrupt stops; each floor needs 31 more"):
        calibrate_logs([stops(40, is_gentle=True)], PARAMETERS)
    slow = calibrate_logs([stops(40, top=0.6)], PARAMETERS, OWN)
    assert slow.table.braking[0, 1, 0] > 1.0
    assert (slow.table.braking[0, 2:, 0] <= PARAMETERS.robot.braking[0]).all()
    assert "falls back above 0.50 m/s" in slow.advice[0]


def test_a_model_of_the_wrong_shape_is_named():
    with pytest.raises(InputError, match=r"'context' as float32 \[batch, 1\]"):
        calibrate_logs([stops(6)], PARAMETERS, replace(OWN, model=dynamics_model(features=4)))


def test_stops_that_were_searched_out_are_not_scored():
    logs = [stops(40), replace(stops(10, 0.5), is_exchangeable=False)]
    assert len(calibrate_logs(logs, PARAMETERS, OWN).bundle.stops.scores) == 40 - 12


def test_the_node_honours_blocks_and_confidence():
    def threshold(log, **options):
        bundle = calibrate_logs([log], PARAMETERS, replace(OWN, **options)).bundle
        return Thresholds(bundle, 0.05).calibration(0.0).thresholds[0]

    assert threshold(stops(60)) < threshold(stops(60), confidence=0.95) == np.inf
    assert threshold(planted_log(1.5, np.linspace(2.2, 1.6, 60))) == np.inf


def test_blocks_keep_the_confidence_on_a_correlated_trajectory():
    # Scores of a stationary AR(1) process with unit variance, whose 90 % quantile is 1.2816.
    noise = np.random.default_rng(0).normal(0.0, np.sqrt(1 - 0.9**2), (300, 2100))
    runs = lfilter([1.0], [1.0, -0.9], noise)[:, 100:]
    lengths = [block_length(run) for run in runs]
    assert np.median(lengths) == pytest.approx((1 + 0.9) / (1 - 0.9), rel=0.2)
    assert np.mean([block_length(run) == 1 for run in noise]) > 0.98

    def kept(blocks):
        pairs = zip(runs, blocks, strict=True)
        return np.mean([split_threshold(run, 0.1, block, 0.9) >= 1.2816 for run, block in pairs])

    assert kept([1] * 300) < 0.8 < 0.9 <= kept(lengths)
    assert samples_needed(0.01, 0.95) == 299


def repeating(random, chance, shape):
    """Uniform scores, each of which repeats the one before with that chance."""
    latest = np.maximum.accumulate(np.arange(shape[1]) * (random.random(shape) >= chance), axis=1)
    return np.take_along_axis(random.random(shape), latest, axis=1)


@pytest.mark.parametrize("kind", ["repeats", "pairs", "wander"])
def test_run_lengths_keep_the_risk_on_correlated_logs(kind):
    random, shape = np.random.default_rng(0), (1000, 220)
    wander = lfilter([np.sqrt(1 - 0.9**2)], [1.0, -0.9], random.normal(size=(1000, 320)))
    runs = {
        "repeats": repeating(random, 0.8, shape),
        "pairs": np.repeat(random.random((1000, 110)), 2, axis=1),
        "wander": ndtr(wander[:, 100:]),
    }[kind]
    # The scores are uniform, so a threshold q misses 1 - q of fresh ones.
    naive = np.array([split_threshold(run, 0.05) for run in runs])
    guarded = np.array([split_threshold(run, 0.05, run_length(run)) for run in runs])
    assert np.mean(1.0 - guarded[np.isfinite(guarded)]) <= 0.05 < np.mean(1.0 - naive)


def test_ten_minutes_of_stops_bear_a_weak_correlation_but_not_a_strong_one():
    scored, random = ~choose_fitting(150, samples_needed(0.01)), np.random.default_rng(0)

    def accepted(chance):
        runs = repeating(random, chance, (300, 150))[:, scored]
        return np.mean([split_threshold(run, 0.01, run_length(run)) < np.inf for run in runs])

    assert accepted(0.15) > 0.85
    assert accepted(0.6) < 0.01


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize("degrees", [40.0, 170.0])
def test_fast_stops_in_few_directions_are_remarked_on(degrees, has_reference):
    log = planted_log([2.0] * 12 + [0.5] * 4)
    found = stops_in([log], PARAMETERS.robot, silent)[0]
    # Across the seam at 180 degrees. The slow stops turn further, and the gyro has a bias.
    headings = np.radians([*np.linspace(160.0, 160.0 + degrees, 12), 340.0, 380.0, 420.0, 460.0])
    held = [time for stop in found for time in (stop.time - 0.1, stop.track[-1, 0] + 0.1)]
    log.reference[:, 3] = yaws = np.interp(log.reference[:, 0], held, np.repeat(headings, 2))
    log.imu[:, 3] = np.gradient(yaws, log.imu[:, 0]) + 0.01
    log.reference = log.reference if has_reference else log.reference[:0]
    said = "".join(narrow_directions(found))
    assert "from 2.0 m/s or more span about 40 of 180" in said if degrees < 90.0 else not said


def test_a_short_drive_gives_a_bundle_that_holds_and_saves_time(sim_parameters):
    (row,) = try_own_logs(sim_parameters.model_copy(update={"risk": 0.1}), ["dry"], 90.0, 1, 0)
    assert row["holds"]
    assert row["calibrated_collisions"] == 0
    assert row["calibrated_time"] < row["declared_time"]
