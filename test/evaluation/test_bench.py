"""What the rows of `bench` mean. Their times are not judged here."""

import subprocess
import sys
import time

import pytest
from commands import json_of

from ocular_safety.cli.bench_report import print_rows
from ocular_safety.ros.bench.throttle import throttled
from ocular_safety.ros.bench.usage import measured

KEYS = {"case", "size", "p50_us", "p99_us", "peer", "peer_p50_us", "peer_p99_us"}


@pytest.fixture(scope="module")
def rows():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "cbfpy", None)  # which compiles for a long time
        return json_of("bench", "--drives", 3, "--only", "wheeled", "--no-first-start")["rows"]


def test_bench_gives_rows_of_one_shape_and_meaning(rows, capsys):
    by_case = {row["case"]: row for row in rows}
    trips = {f"round_trip{ending}" for ending in ("", "_busy", "_throttled", "_cloud")}
    others = {"start", "cloud", "context", "context_depth", "mppi", "help"}
    assert by_case.keys() == {"step", "crowd_step", "points_step"} | trips | others
    for row in rows:
        assert row.keys() >= KEYS
        assert 0 < row["p50_us"] <= row["p99_us"]
        assert (row["peer"] is None) == (row["peer_p50_us"] is None) == (row["case"] not in trips)
    assert [row["size"] for row in rows if row["case"] == "cloud"] == [30_000, 300_000, 3_000_000]
    assert by_case["round_trip_throttled"]["allowed_share"] < 0.26
    assert by_case["start"]["p50_us"] < by_case["start"]["answer_p50_us"]
    assert by_case["mppi"]["towards_goal_m"] > 0.1
    print_rows(rows)
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("OSQP", "peak MB", "clouds were reduced"))


def test_a_throttled_process_gets_no_more_than_its_share_and_is_left_running():
    code = "ballast = b'x' * 50_000_000; print(flush=True)\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as busy:
        try:
            busy.stdout.readline()
            with throttled(busy.pid, 0.25) as allowed, measured(busy.pid) as usage:
                time.sleep(1.0)
            assert 0.0 < usage["cpu_share"] < 0.3
            assert 0.0 < allowed["allowed_share"] < 0.26
            assert 50.0 < usage["memory_mb"] < 100.0
            with measured(busy.pid) as usage:
                time.sleep(0.2)
            assert usage["cpu_share"] > 0.0
        finally:
            busy.kill()
