from commands import json_of

from ocular_safety.evaluation.experiments.changes.trial import run_trial


def test_one_run_of_each_change(tmp_path):
    result = json_of("reproduce", "changes", "--runs", 1, "--plot", tmp_path / "plot.png")
    rows = {(row["change"], row["setting"]): row for row in result["rows"]}
    assert all(rows[case]["collisions_once_shown"] == 0 for case in rows if "adapt" not in case[1])
    assert rows["push", "default"]["detected"] == result["unchanged"]["false_alarms"] == 0
    assert rows["doubled payload", "default"]["detected"] == 1
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_black_ice_that_has_shown_ends_in_the_wall_only_without_adaptation(sim_parameters):
    off = sim_parameters.adaptation.model_copy(update={"enabled": False})
    fixed = run_trial(sim_parameters.model_copy(update={"adaptation": off}), "black ice", 1000)
    adaptive = run_trial(sim_parameters, "black ice", 1000)
    assert fixed.collided
    assert adaptive.arrived
    assert 0.0 <= adaptive.detected_at - adaptive.shown_at < 0.2
