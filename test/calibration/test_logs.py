"""Reading logs, and measuring their stops against closed forms."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from conftest import robot_parameters
from logged import CORRIDOR, LATENCY, ROOM, planted_log, skewed_scans, table_of, write_bag

from ocular_safety.errors import InputError
from ocular_safety.logs.measured_stops import measure_stops
from ocular_safety.logs.reading import read_logs
from ocular_safety.logs.true_motion import FEATURELESS, UnmeasuredError, scan_odometry
from ocular_safety.progress import silent

PARAMETERS = robot_parameters(imu_topic="imu")
LOG, NONE = planted_log([2.0]), np.zeros((0, 4))
LENGTH = 2.0 * LATENCY + 2.0**2 / (2 * 2.0)


def measured(log, **changes):
    skipped = Counter()
    return list(measure_stops(replace(log, **changes), PARAMETERS.robot, skipped, silent)), skipped


def read(*paths):
    return read_logs(list(map(str, paths)), PARAMETERS, "", [], silent)[0]


def test_skewed_scans_measure_a_stop_only_once_they_are_deskewed():
    scans = skewed_scans(LOG, ROOM)
    (stop,), _ = measured(LOG, reference=NONE, scans=scans)
    assert stop.source == "scans"
    assert (stop.path[-1, 0], stop.velocity[0]) == pytest.approx((LENGTH, 2.0), abs=0.02)
    untimed = [replace(scan, time_increment=0.0) for scan in scans]
    (blurred,), _ = measured(LOG, reference=NONE, scans=untimed)
    assert abs(blurred.path[-1, 0] - LENGTH) > 0.05


def test_a_bare_corridor_leaves_the_stop_to_the_imu_with_its_error():
    scans = skewed_scans(LOG, CORRIDOR)
    assert measured(LOG, reference=NONE, imu=NONE, scans=scans) == ([], {FEATURELESS: 1})
    (stop,), _ = measured(LOG, reference=NONE, scans=scans)
    assert stop.source == "imu"
    assert LENGTH <= stop.path[-1, 0] + stop.error <= LENGTH + 0.06


def test_wheels_count_only_if_they_cannot_have_slipped():
    with pytest.raises(InputError, match=r"wheels that may have slipped.*no scan on /lidar"):
        measured(LOG, reference=NONE, imu=NONE, notes=["it has no scan on /lidar"])
    (stop,), _ = measured(planted_log([1.0], 0.8, skids=False), reference=NONE, imu=NONE)
    assert stop.path[-1, 0] == pytest.approx(LATENCY + 1.0 / 1.6, abs=0.01)
    spinning = LOG.wheels * [1.0, 1.3, 1.0, 1.0]
    assert measured(LOG, reference=NONE, wheels=spinning)[1] == {"the wheels slipped": 1}


def test_a_reference_that_follows_the_wheels_is_passed_over():
    fooled = LOG.reference.copy()
    fooled[:, 1] = 0.02 * LOG.wheels[:, 1].cumsum()
    assert [stop.source for stop in measured(LOG, reference=fooled)[0]] == ["imu"]


@pytest.mark.parametrize(("name", "storage"), [("a", "MCAP"), ("a", "SQLITE3"), ("a.bag", "MCAP")])
def test_each_kind_of_bag_is_read_and_refused_if_cut_short(tmp_path, name, storage):
    path = write_bag(LOG, tmp_path / name, storage)
    file = next(path.glob("a.*")) if path.is_dir() else path
    for log in read(path), read(file):
        for sensor in "commands", "wheels", "imu":
            assert getattr(log, sensor) == pytest.approx(getattr(LOG, sensor))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match="cannot be read"):
        read(path)


def test_a_missing_topic_and_a_repeated_log_are_named(tmp_path):
    with pytest.raises(InputError, match="no nav_msgs/msg/Odometry on /odom"):
        read(write_bag(replace(LOG, wheels=NONE), tmp_path / "a"))
    path = write_bag(replace(LOG, imu=NONE), tmp_path / "b")
    assert "it has no sensor_msgs/msg/Imu on /imu" in read(path).notes
    with pytest.raises(InputError, match="same recording"):
        read(path, f"ice={path}")
    with pytest.raises(InputError, match=f"name the bags in it, such as {tmp_path / 'a'}"):
        read(tmp_path)


def test_a_spreadsheets_csv_reads_as_a_clean_one(tmp_path):
    table, file = table_of(LOG).assign(floor="Ice "), tmp_path / "a.CSV"
    table = table.rename(columns=str.upper).rename(columns={"TIME": "Time (s)"})
    text = table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n;;\r\n")
    file.write_text("Run 7, hall\r\n\r\n" + text, encoding="utf-8-sig")
    log = read(file)
    assert log.floors == [(100.0, "ice")]
    for sensor in "commands", "wheels", "imu", "reference":
        assert np.array_equal(getattr(log, sensor), getattr(LOG, sensor))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.drop(columns="cmd_wz"), "no header with cmd_wz"),
        (lambda table: table.drop(columns="ref_y"), "lacks ref_y"),
        (lambda table: table.assign(time=table.time * 1000), "in seconds"),
        (lambda table: table.assign(ref_x="1,234.5"), "line 2: ref_x needs a plain number"),
    ],
)
def test_a_wrong_csv_is_named(tmp_path, change, cause):
    change(table_of(LOG)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.csv")


def test_real_scans_of_a_nearly_empty_room_are_refused(data):
    log = read(data / "neato/drive_square")
    assert (len(log.commands), len(log.wheels)) == (365, 194)
    assert log.lidar_mount[0, 0] == pytest.approx(-1.0, abs=0.01)  # it faces backwards
    for start in log.wheels[0, 0] + np.arange(1.0, 36.0, 5.0):
        with pytest.raises(UnmeasuredError, match=FEATURELESS):
            scan_odometry(log, start, np.inf, start + 2.0)
