"""`evaluate`: its rows, its store, its report, and which runs count towards the promise."""

import re

import numpy as np
import pytest
from commands import error_of, json_of
from conftest import ROBOT, robot_parameters
from workers import in_this_process  # noqa: F401

from ocular_safety.conformal.risk_measures import cvar
from ocular_safety.evaluation.campaign.campaign import Trial
from ocular_safety.evaluation.campaign.runner import Outcome, Setup
from ocular_safety.evaluation.campaign.suites import load_suites
from ocular_safety.evaluation.campaign.summary import TAIL, details, interval
from ocular_safety.evaluation.planar.comparison import time_lost
from ocular_safety.evaluation.planar.run import run_scenario
from ocular_safety.evaluation.planar.scenario import Scenario
from ocular_safety.evaluation.planar.stand_in import within_promise
from ocular_safety.simulation.world import World

SUITE = "description: Ice.\nrunner: generated\nruns: 2\nquick_runs: 1\nfilters: [none]\n"
FOOTPRINT = "[[0.25, 0.2], [0.25, -0.2], [-0.25, -0.2], [-0.25, 0.2]]"


def world(floor="dry", walls=(), changes=(), **patch):
    patches = [{"floor": floor, "box": (-9, 90, -9, 9), **patch}]
    return World(goal=(12.0, 0.0), patches=patches, walls=walls, changes=changes)


def own_robot(folder, old, new):
    (folder / "robot.yaml").write_text(ROBOT.read_text(encoding="utf-8").replace(old, new), "utf-8")
    return "--params", folder / "robot.yaml", "--cache", folder


def test_the_rows_have_their_shape_and_the_filter_stops_where_none_hits(tmp_path):
    rows = json_of("evaluate", "--suite", "ice", "--runs", 1, "--cache", tmp_path)["rows"]
    same = {"suite": "ice", "within_promise": True, "runs": 1, "arrived": 0, "mean_time": None}
    assert rows == [
        same | {"filter": "ocular", "collisions": 0},
        same | {"filter": "none", "collisions": 1},
    ]


def test_only_runs_with_the_same_settings_and_parameters_are_reused(tmp_path, capsys):
    suite = tmp_path / "own.yaml"

    def ran(*options):
        json_of("evaluate", "--suite", suite, "--cache", tmp_path, *options)
        return re.search(r"Running (\d+) of", capsys.readouterr().err)[1]

    suite.write_text(SUITE)
    assert [ran("--quick"), ran(), ran()] == ["1", "1", "0"]
    assert ran(*own_robot(tmp_path, "", "")) == "2"
    assert ran(*own_robot(tmp_path, "margin: 0.05", "margin: 0.06")) == "2"
    suite.write_text(SUITE + "settings: {floors: [ice]}")
    assert ran() == "2"


def test_a_cluster_gives_the_same_rows(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = "evaluate", "--suite", "mixed", "--filter", "none", "--runs", 3, "--cache"
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        remote = json_of(*options, tmp_path / "a", "--cluster", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert remote["rows"] == json_of(*options, tmp_path / "b")["rows"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SUITE.replace("generated", "os"), "runner: needs one of"),
        (SUITE.replace("none", "magic"), "filters: needs names from"),
        (SUITE.replace("quick_runs", "quickruns"), "quickruns: Extra"),
        (SUITE + "settings: {layouts: [maze]}", "settings.layouts.0: needs one of corridor"),
        ("", "the whole file"),
    ],
)
def test_a_bad_suite_names_its_fault(tmp_path, text, cause):
    (tmp_path / "own.yaml").write_text(text)
    assert cause in error_of("evaluate", "--suite", tmp_path / "own.yaml")


def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path):
    text = SUITE.replace("Ice.", "<script>x</script>").replace("none", "ocular, no_obstacles, none")
    suite, page = tmp_path / "$a^$.yaml", tmp_path / "report.html"
    suite.write_text(text + "settings: {change: disguise, stops: 1, floors: [dry]}")
    json_of("evaluate", "--suite", suite, "--quick", "--cache", tmp_path, "--report", page)
    html = page.read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in html
    assert "<script" not in html
    assert set(re.findall(r'(?:src|href)="(.{5})', html)) == {"data:"}


def test_a_users_footprint_is_the_simulated_body(tmp_path):
    (tmp_path / "gap.yaml").write_text(
        "world: {goal: [4, 0], patches: [{floor: dry, box: [-9, 9, -9, 9]}],"
        " walls: [[2, 2.2, 0.3, 2], [2, 2.2, -2, -0.3]]}"
    )
    options = "evaluate", "--replay", tmp_path / "gap.yaml", "--filter", "none"
    for half_width, collisions in (0.28, 0), (0.32, 1):
        wider = own_robot(tmp_path, FOOTPRINT, FOOTPRINT.replace("0.2]", f"{half_width}]"))
        assert json_of(*options, *wider)["rows"][0]["collisions"] == collisions


def test_a_robot_that_the_body_cannot_stand_for_is_refused(tmp_path):
    notched = own_robot(tmp_path, "[0.25, -0.2],", "[0.0, 0.0], [0.25, -0.2],")
    assert "needs a convex" in error_of("evaluate", "--suite", "mixed", *notched)


def test_the_promise_is_decided_from_the_scenario(sim_parameters):
    assert within_promise(sim_parameters, world("ice", friction=0.085))
    assert not within_promise(sim_parameters, world("wet", friction=0.25))
    assert not within_promise(sim_parameters, world("ice", looks_like="dry"))
    assert not within_promise(sim_parameters, world(changes=[{"at": 1.0, "payload": 5.0}]))
    bold = robot_parameters(**{"robot.braking": [2.0, 0.0, 2.0]})
    assert within_promise(bold, world("wet"))
    assert not within_promise(bold, world("ice"))


def test_the_full_campaign_holds_3000_runs_within_the_promise(sim_parameters):
    setup, suites = Setup(sim_parameters), load_suites().values()
    drawn = [suite for suite in suites if suite.runner == "generated"]
    counted = [s.runs for s in drawn if all(s.settings.within_promise(setup, i) for i in range(30))]
    assert sum(counted) >= 3000


def test_the_limit_brakes_by_the_true_friction_and_worn_brakes_overrun_it(sim_parameters):
    worn = world("wet", friction=0.3, changes=[{"at": 3.0, "brakes": 0.08}])
    scenario = Scenario(world=worn, driver="rammer", bursts=[1.5, 2.0], time_limit=8.0)
    first, second = run_scenario(sim_parameters, scenario, "true_friction").measures["abrupt_stops"]
    skid = 2.0**2 / (2 * 0.3 * 9.81)
    assert skid < first["taken"] < first["allowed"] < skid + 0.45
    assert (first["inside"], second["inside"]) == (True, False)


def test_time_lost_is_paired_by_seed():
    times = {"no_obstacles": [5, 9, 5], "ocular": [6, 8, 7], "cbf_tuned": [9, 13, None]}
    results = [
        (Trial("s", name, seed, True, ""), Outcome(False, bool(t), t, 0.0, {"strayed": seed}))
        for name in times
        for seed, t in enumerate(times[name])
    ]
    (row,) = time_lost(results, "s")
    assert (row["seeds"], row["loss_ratio"], row["loss_ratio_on_route"]) == (2, 0.0, 0.25)
    assert row["time_ratio"] == pytest.approx(14 / 22)


def test_the_statistics_have_their_closed_forms():
    assert interval(0, 3000) == pytest.approx((0.0, 1.0 - 0.025 ** (1 / 3000)))
    assert cvar(np.array([0.0] * 28 + [1.0, 4.0]), TAIL) == pytest.approx((4.0 + 0.5 * 1.0) / 1.5)


def test_a_collision_whose_speed_was_not_measured_is_not_shown_as_a_touch():
    outcomes = (
        Outcome(True, False, None),
        Outcome(True, False, None, 1.5),
        Outcome(False, True, 1.0),
    )
    results = [(Trial(str(row), "none", 0, True, ""), each) for row, each in enumerate(outcomes)]
    assert [row["worst_impact"] for row in details(results)] == [None, 1.5, 0.0]
