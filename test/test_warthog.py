"""A small part of the study on real logs."""

from dataclasses import replace

import numpy as np
import pytest

from ocular_safety.errors import InputError
from ocular_safety.studies.warthog.forecasts import PREDICTED_ROWS
from ocular_safety.studies.warthog.logs import read_runs
from ocular_safety.studies.warthog.unseen import Fold, Streams


def test_unseen_ice_is_covered_online_and_nothing_looks_ahead(data):
    runs = [run for run in read_runs(data / "warthog") if run.terrain in ("gravel", "grass", "ice")]
    fold = Fold(runs, ["ice"])
    streams = fold.streams("ice", 0.01)
    regions = streams.regions("quantile tracking", 0.1, 3)
    assert streams.regions(None).coverage < 0.87
    assert regions.coverage == pytest.approx(0.9, abs=0.015)
    assert regions.radius < 0.3

    ice, step, place = runs[1], 3, 8
    future = np.arange(ice.velocity[..., 0].size) > step * 120 + PREDICTED_ROWS[place]
    shift = future.reshape(-1, 120, 1) * np.array([1.0, 0.0, 1.0])
    other = replace(ice, **{k: getattr(ice, k) + shift for k in ("velocity", "wheels", "commands")})
    forecasts = fold.forecaster.adaptive(other, np.arange(step + 1), 0.01)
    changed = Streams(streams.known, [forecasts]).regions("quantile tracking", 0.1, 3)
    made = step * len(PREDICTED_ROWS) + place + 1
    assert changed.radii.flat[:made] == pytest.approx(regions.radii.flat[:made])
    # The last two outcomes lie in the changed future, but their predictions must not.
    moved = changed.errors.flat[:made] - regions.errors.flat[:made]
    assert moved == pytest.approx([0.0] * (made - 2) + [1.0] * 2, abs=1e-6)
    assert changed.radii.flat[made] != pytest.approx(regions.radii.flat[made])


def test_a_folder_without_the_logs_is_named(tmp_path):
    with pytest.raises(InputError, match=r"asphalt_1\.csv\.gz is no Warthog log"):
        read_runs(tmp_path)
