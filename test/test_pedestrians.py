import numpy as np
import pytest
from commands import error_of, json_of
from onnx_models import onnx_model
from scipy.optimize import minimize

from ocular_safety.conformal.paths import path_radii
from ocular_safety.dynamics.path_model import constant_velocity
from ocular_safety.errors import InputError
from ocular_safety.logs.walks import read_walks, scene_files
from ocular_safety.planning.shrinking_mpc import Mission, ShrinkingMpc
from ocular_safety.records.walks import Walk
from ocular_safety.studies.pedestrians.coverage import forecast_errors, leave_one_out, regions

ROWS = [(780, 1, 8.5, 3.5), (790, 1, 9.5, -3.75), (790, 2, 0.25, 1.0), (810, 1, 11.0, 4.0)]


def wandering(seed, wander, count=150):
    random = np.random.default_rng(seed)
    paces = 0.5 + np.cumsum(random.normal(0.0, wander, (count, 24, 2)), axis=1)
    return [Walk(5 * number, path) for number, path in enumerate(np.cumsum(paces, axis=1))]


def lines(separator="\t", order=range(4)):
    return "\n".join(separator.join(str(row[index]) for index in order) for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        lines(),
        "\ufeff" + lines("  ").replace("\n", "\r\n\r\n"),
        "Hotel\n\nFrame;Person;X (m);Y (m)\n" + lines(";").replace(".", ",") + "\n;;;\n",
        "# frame, pedestrian, y, x\n" + lines(",", (0, 1, 3, 2)),
        "\n".join(reversed(lines().splitlines())),
    ],
)
def test_a_recording_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "scene.txt").write_text(text, newline="")
    walks = [(walk.first, walk.positions.tolist()) for walk in read_walks(tmp_path / "scene.txt")]
    assert walks == [(0, [[8.5, 3.5], [9.5, -3.75]]), (3, [[11.0, 4.0]]), (1, [[0.25, 1.0]])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("770\t\t1\t1\n" + lines(), "line 1: needs frame, person, x and y"),
        ("", "needs rows of four numbers"),
        (lines() + "\n820\t1\tnan\t1", "line 5: needs frame, person, x and y"),
        (lines() + "\n820\t1\t1e999\t1", "line 5: needs frame, person, x and y"),
        (lines() + "\n790\t2\t5\t5", "person 2 in two places in frame 790"),
        (lines() + "\n786\t1\t5\t5", "needs its frames to be 10 apart"),
        ("a\tb\tc\td\n" + lines(), "needs to name frame, person, x and y"),
        (lines(), "needs at least two"),
    ],
)
def test_a_bad_recording_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "scene.txt").write_text(text)
    assert cause in error_of("reproduce", "pedestrians", tmp_path)


def test_one_score_covers_whole_paths_at_its_risk():
    random = np.random.default_rng(0)
    fitting, calibration, test = np.abs(np.cumsum(random.normal(size=(3, 4000, 12)), axis=2))
    covered = (test <= path_radii(fitting, calibration, 0.1)).all(axis=1)
    assert covered.mean() == pytest.approx(0.9, abs=0.02)


def test_regions_follow_a_scene_that_is_wilder_than_the_calibration():
    scenes = {"calm": wandering(0, 0.02), "wild": wandering(1, 0.06)}
    calm, wild = leave_one_out(scenes, constant_velocity)
    assert wild["fixed_coverage"] < 0.4
    for row in (calm, wild):
        assert row["coverage"] == pytest.approx(0.9, abs=0.025)
        assert row["radius"] < row["union_radius"]


def test_no_region_depends_on_what_comes_later():
    walks, others = wandering(1, 0.03, 60), [forecast_errors(wandering(0, 0.02), constant_velocity)]
    jumps = [(np.arange(walk.first, walk.end) > 150)[:, None] * 9.0 for walk in walks]
    changed = [
        Walk(walk.first, walk.positions + jump) for walk, jump in zip(walks, jumps, strict=True)
    ]
    before, after = (forecast_errors(each, constant_velocity) for each in (walks, changed))
    early = before.steps <= 150
    for first, second in zip(
        regions(before, others).values(), regions(after, others).values(), strict=True
    ):
        if first.ndim == 2:
            assert (first[early] == second[early]).all()
            assert (first[~early] != second[~early]).any()


def test_each_real_scene_is_covered_within_two_points_by_less_than_a_union_bound(data, tmp_path):
    scenes = {file.stem: read_walks(file) for file in scene_files(data / "pedestrians")}
    rows = leave_one_out(scenes, constant_velocity)
    assert len(rows) == 5
    assert all(abs(row["coverage"] - 0.9) <= 0.02 for row in rows)
    assert all(row["radius"] < row["union_radius"] for row in rows)


def test_the_command_takes_a_model_and_gives_a_row_a_scene(tmp_path):
    for seed in range(2):
        table = [
            (10 * (walk.first + step), person, *place)
            for person, walk in enumerate(wandering(seed, 0.02, 30))
            for step, place in enumerate(walk.positions)
        ]
        np.savetxt(tmp_path / f"scene{seed}.txt", table)
    (tmp_path / "SOURCE.txt").write_text("Made up.")
    shapes = {"history": ["n", 8, 2]}, {"future": ["n", 12, 2]}
    standing = onnx_model([("MatMul", "gains history", "future")], *shapes, gains=np.zeros((12, 8)))
    (tmp_path / "standing.onnx").write_bytes(standing)
    usual = json_of("reproduce", "pedestrians", tmp_path)["rows"]
    worse = json_of("reproduce", "pedestrians", tmp_path, "--model", tmp_path / "standing.onnx")
    assert [list(row) for row in usual] == [["scene", "coverage", "radius"]] * 2
    assert [row["scene"] for row in usual] == ["scene0", "scene1"]
    assert worse["rows"][0]["radius"] > 3.0 * usual[0]["radius"]
    result = json_of("reproduce", "mpc", tmp_path, "--missions", 5)
    assert result["missions"] == 5
    assert result["rows"][0]["infeasible"] == result["rows"][0]["too_near"] == 0


def test_the_mpcs_plan_is_as_good_as_a_nonlinear_solvers():
    mission = Mission(np.zeros(2), np.array([3.0, 0.0]), 8, 0.4, 0.5)
    person = np.array([1.5, 0.6])
    plan = ShrinkingMpc(mission).step(np.tile(person, (1, 8, 1)), np.full(8, 0.3))

    def rolled(accelerations):
        position, velocity, states = np.zeros(2), np.zeros(2), []
        for push in np.reshape(accelerations, (8, 2)):
            position, velocity = position + 0.4 * velocity + 0.08 * push, velocity + 0.4 * push
            states.append((position, velocity))
        return np.swapaxes(states, 0, 1)

    def cost(accelerations):
        distances = np.square(rolled(accelerations)[0] - mission.goal).sum(axis=1)
        return distances.mean() + 0.02 * np.square(accelerations).sum()

    def room(accelerations):
        positions, velocities = rolled(accelerations)
        return np.r_[np.hypot(*(positions - person).T) - 0.8, 4.0 - velocities.ravel() ** 2]

    start = plan.accelerations.ravel()
    best = minimize(cost, start, bounds=[(-2, 2)] * 16, constraints={"type": "ineq", "fun": room})
    assert plan.positions == pytest.approx(rolled(start)[0])
    assert 0.0 <= room(start)[:8].min() < 0.1
    assert cost(start) < 1.1 * best.fun


def test_older_regions_keep_the_mpc_feasible_where_the_newest_alone_does_not():
    """Someone stands 1.2 m from the goal. A later, wider region holds too, but covers the goal."""
    mission = Mission(np.zeros(2), np.array([2.0, 0.0]), 6, 0.4, 0.3, tolerance=0.1)
    person = np.array([2.0, 1.2])
    for keeps_regions in (True, False):
        mpc, plans = ShrinkingMpc(mission, keeps_regions), []
        for left in range(6, 0, -1):
            error = (0.0, -0.5) if left == 4 else (0.0, 0.0)
            plans.append(mpc.step(np.tile(person + error, (1, left, 1)), np.full(left, 0.6)))
            if plans[-1] is None:
                break
            assert np.hypot(*(mpc.position - person)) >= 0.3
        assert [plan is not None for plan in plans] == (
            [True] * 6 if keeps_regions else [True, True, False]
        )
    with pytest.raises(InputError, match="finite regions for 1 agents and 4 steps"):
        mpc.step(np.zeros((2, 4, 2)), np.ones(4))
