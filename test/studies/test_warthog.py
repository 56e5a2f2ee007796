"""A small part of the study on real logs."""

import functools
import gzip
from dataclasses import replace

import numpy as np
import pytest

from ocular_safety.errors import InputError
from ocular_safety.studies.warthog.corrections import corrected
from ocular_safety.studies.warthog.forecasts import PREDICTED_ROWS, Forecasts
from ocular_safety.studies.warthog.logs import AHEAD, RUNS, Run, read_runs
from ocular_safety.studies.warthog.unseen import Fold, Streams

ONLINE = "quantile tracking", 0.1, 3


@functools.cache
def without_ice(data):
    runs = [run for run in read_runs(data / "warthog") if run.terrain in ("gravel", "grass", "ice")]
    return Fold(runs, ["ice"]), runs[1]


def test_unseen_ice_is_covered_online_and_more_tightly_when_corrected(data):
    fold, _ = without_ice(data)
    plain, streams = fold.streams("ice", 0.01, None), fold.streams("ice", 0.01, 3.0)
    regions = streams.regions(*ONLINE)
    assert plain.regions(None).coverage < 0.87
    assert regions.coverage == pytest.approx(0.9, abs=0.015)
    assert regions.radius < 0.2
    assert regions.loss < 0.9 * plain.regions(*ONLINE).loss


@pytest.mark.parametrize("place", [2, 8, 21])
def test_nothing_looks_ahead(data, place):
    fold, ice = without_ice(data)
    streams, step = fold.streams("ice", 0.01, 3.0), 3
    regions, steps = streams.regions(*ONLINE), np.arange(step + 2)
    future = np.arange(ice.velocity[..., 0].size) > step * 120 + PREDICTED_ROWS[place]
    shift = future.reshape(-1, 120, 1) * np.array([1.0, 0.0, 1.0])
    other = replace(ice, **{k: getattr(ice, k) + shift for k in ("velocity", "wheels", "commands")})
    forecasts = corrected(other, steps, fold.forecaster.adaptive(other, steps, 0.01), 3.0)
    changed = Streams(streams.known, [forecasts]).regions(*ONLINE)
    made = step * len(PREDICTED_ROWS) + place + 1
    assert changed.radii.flat[:made] == pytest.approx(regions.radii.flat[:made])
    # The last two outcomes lie in the changed future, but their predictions must not.
    moved = changed.errors.flat[:made] - regions.errors.flat[:made]
    assert moved == pytest.approx([0.0] * (made - 2) + [1.0] * 2, abs=1e-6)
    assert changed.errors.flat[made] - regions.errors.flat[made] != pytest.approx(1.0)


def test_the_correction_finds_a_steady_turn_under_a_noisy_gyro():
    """Predicting the present reading errs by 1.41 times the noise, and the truth by once."""
    random, steps = np.random.default_rng(0), np.arange(100)
    turns = random.normal(size=(100, 1, 3)) + random.normal(0.0, 0.1, (100, 120, 3))
    errors = turns[:, PREDICTED_ROWS + AHEAD, 2] - turns[:, PREDICTED_ROWS, 2]
    run = Run("sand", np.zeros_like(turns), turns, turns)
    forecasts = corrected(run, steps, Forecasts(errors, np.full_like(errors, 0.005)), 1.0)
    assert 0.095 < forecasts.errors[20:].std() < 0.11
    assert forecasts.std.mean() == pytest.approx(0.1 * np.sqrt(6 * 2 / np.pi), rel=0.05)


def test_a_folder_without_the_logs_is_named(tmp_path):
    with pytest.raises(InputError, match=r"asphalt_1\.csv\.gz is no Warthog log"):
        read_runs(tmp_path)


def test_logs_from_a_spreadsheet_are_read_and_a_gap_is_named(tmp_path):
    def save(lines):
        for name in RUNS:
            (tmp_path / f"{name}.csv.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))

    lines = ["My runs", "Step;Cmd V;Cmd W;Wheel left;Wheel right;Gyro z (rad/s)", ";;;;;"]
    lines += [f"{row // 120};1;0,5;2;4;0,25" for row in range(9 * 120)]
    save(lines)
    assert read_runs(tmp_path)[0].velocity[8, 119] == pytest.approx([0.9, 0.0, 0.25])
    save([*lines, "8;1;;2;4;0"])
    with pytest.raises(InputError, match=r"asphalt_1\.csv\.gz, line 1084: cmd_w needs a number"):
        read_runs(tmp_path)
    save(lines[:-1])
    with pytest.raises(InputError, match="step 8 has 119 rows"):
        read_runs(tmp_path)
