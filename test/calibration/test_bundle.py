"""The stored form of a calibration."""

import dataclasses
import io
import json
import resource
import zipfile
from pathlib import Path

import numpy as np
import pytest
from conftest import SIM

from ocular_safety.bundle.files import bundle_for, read_bundle, write_bundle
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.errors import InputError
from ocular_safety.evaluation.distances import stopping_distances
from ocular_safety.parameters.files import load_parameters
from ocular_safety.stack.checks import checked_node_names

# Never rebuild this: it stands for the bundles that users already have. Its one floor brakes at
# 2 m/s² after 0.1 s, and its 199 scores are 0.01, 0.02, ..., 1.99.
FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1.bundle"


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def npy(values):
    buffer = io.BytesIO()
    np.save(buffer, values)
    return buffer.getvalue()


def manifest(**changes):
    return json.dumps(json.loads(members(FORMAT_1)["manifest.json"]) | changes)


def test_a_format_1_bundle_still_opens_and_runs():
    parameters = load_parameters(SIM, overrides={"bundle": str(FORMAT_1)})
    assert "safety_dynamics" in checked_node_names(parameters)
    assert Thresholds(bundle_for(parameters), 0.01).calibration(0.0).thresholds == pytest.approx(
        [1.98]
    )
    fastest = stopping_distances(parameters)["rows"][-1]
    assert fastest["floor"] == "concrete"
    assert 1.0 < fastest["stopping_distance"] / (2.0 * 0.1 + 2.0**2 / (2 * 2.0)) < 1.2


def test_format_1_keeps_its_id_and_everything_else_through_the_migration(tmp_path):
    old = read_bundle(FORMAT_1)
    assert (old.id, old.prior.std.size, old.has_camera) == ("c72f4aad6fbfcb7e", 0, True)
    write_bundle(old, tmp_path / "new")
    kept = members(FORMAT_1).items() & members(tmp_path / "new").items()
    assert set(members(FORMAT_1)) - {name for name, _ in kept} == {"manifest.json"}


def test_a_format_2_bundle_still_opens_and_runs():
    # Never rebuild this either. It has no camera, and its stops braked at 2 m/s² ± 10 %.
    file = FORMAT_1.with_name("format-2.bundle")
    parameters = load_parameters(SIM, overrides={"bundle": str(file)})
    assert "safety_dynamics" in checked_node_names(parameters)
    assert bundle_for(parameters).prior.std.size == 9
    fastest = stopping_distances(parameters)["rows"][-1]
    assert 1.0 < fastest["stopping_distance"] / (2.0 * 0.08 + 2.0**2 / (2 * 2.0)) < 1.25


def test_a_round_trip_keeps_everything_and_repeats(sim_parameters, tmp_path):
    bundle, first, second = bundle_for(sim_parameters), tmp_path / "new/a", tmp_path / "b"
    write_bundle(bundle, first)
    again = read_bundle(first)
    np.testing.assert_equal(
        dataclasses.asdict(again) | {"id": bundle.id}, dataclasses.asdict(bundle)
    )
    write_bundle(again, second)
    assert first.read_bytes() == second.read_bytes()
    write_bundle(dataclasses.replace(bundle, prototypes=bundle.prototypes + 1e-3), second)
    assert read_bundle(second).id != again.id


def test_a_damaged_file_is_refused_or_unharmed(tmp_path):
    whole, file, refused = FORMAT_1.read_bytes(), tmp_path / "damaged", 0
    expected, random = read_bundle(FORMAT_1).id, np.random.default_rng(0)
    flips = [
        whole[:at] + bytes([whole[at] ^ 1 << random.integers(8)]) + whole[at + 1 :]
        for at in range(0, len(whole), 5)
    ]
    for content in [b"", whole[:100], whole[:-10], *flips]:
        file.write_bytes(content)
        try:
            assert read_bundle(file).id == expected
        except InputError:
            refused += 1
    assert refused > len(flips) / 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("manifest.json", lambda: manifest(format_version=3), "format version is 3"),
        ("manifest.json", lambda: manifest(step=0), "manifest.json: step"),
        ("manifest.json", lambda: manifest(floors={"a": 1, "b": 1}), "share a label"),
        ("manifest.json", lambda: "[]", "damaged"),
        ("encoder.onnx", lambda: None, "lacks 'encoder.onnx'"),
        ("prototypes.npy", lambda: npy(np.array([{}])), "damaged"),  # needs pickle
        ("stops/scores.npy", lambda: npy(np.zeros(3)), "do not fit"),
        ("stops/scores.npy", lambda: npy(np.full(199, np.nan)), "do not fit"),
        ("stops/leaves.npy", lambda: npy(np.zeros(199)), "do not fit"),
        ("partition/left.npy", lambda: npy(np.zeros(1)), "do not fit"),
    ],
)
def test_a_wrong_member_is_named(tmp_path, name, content, cause):
    with zipfile.ZipFile(tmp_path / "changed", "w") as archive:
        for member, data in (members(FORMAT_1) | {name: content()}).items():
            if data is not None:
                archive.writestr(member, data)
    with pytest.raises(InputError, match=cause):
        read_bundle(tmp_path / "changed")


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"robot.footprint": "[[0.3, 0.2], [0.3, -0.2], [-0.3, 0]]"}, "another robot"),
        ({"robot.max_velocity": [2.5, 0.0, 2.0]}, "max_velocity up to"),
        ({"bundle": "/no/such.bundle"}, "No such file"),
    ],
)
def test_a_bundle_for_another_robot_is_refused(overrides, cause):
    with pytest.raises(InputError, match=cause):
        bundle_for(load_parameters(SIM, overrides=overrides))


def test_a_write_that_fails_midway_leaves_the_old_bundle(sim_parameters, tmp_path):
    bundle, file = bundle_for(sim_parameters), tmp_path / "robot.bundle"
    file.write_bytes(FORMAT_1.read_bytes())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_bundle(bundle, file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_bytes() == FORMAT_1.read_bytes()
    assert list(tmp_path.iterdir()) == [file]
