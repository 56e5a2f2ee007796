"""Many runs through each change, and many with none."""

import math
from typing import Any

import numpy as np

from ocular_safety.evaluation.experiments.changes.scenarios import CHANGES, NO_CHANGE
from ocular_safety.evaluation.experiments.changes.trial import Trial, run_trial
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress
from ocular_safety.simulation.parallel import run_trials

DEFAULT, PROBING, FIXED = "default", "probing", "no adaptation"
PHASES = "before", "during", "after"
_SETTINGS: dict[str, dict[str, bool]] = {
    DEFAULT: {},
    PROBING: {"probing": True},
    FIXED: {"enabled": False},
}
CASES = [
    *((change, DEFAULT) for change in CHANGES),
    ("black ice", PROBING),
    ("black ice", FIXED),
]
_AROUND = range(-3, 4)  # stops, counted from the first that ends after the change


def change_campaign(parameters: Parameters, seeds: range, progress: Progress) -> dict[str, Any]:
    def adapted(setting: str) -> Parameters:
        adaptation = parameters.adaptation.model_copy(update=_SETTINGS[setting])
        return parameters.model_copy(update={"adaptation": adaptation})

    cases = [*CASES, (NO_CHANGE, DEFAULT)]
    arguments = [(adapted(setting), change, seed) for change, setting in cases for seed in seeds]
    trials = run_trials(run_trial, arguments, "Driving", progress)
    *changed, calm = (trials[at : at + len(seeds)] for at in range(0, len(trials), len(seeds)))
    hours = sum(trial.duration for trial in calm) / 3600.0
    return {
        "rows": [_row(*case, own, seeds) for case, own in zip(CASES, changed, strict=True)],
        "unchanged": {
            "hours": hours,
            "false_alarms": sum(trial.alarms for trial in calm),
            "collisions": sum(trial.collided for trial in calm),
            "coverage": _share([held for trial in calm for _, held in trial.stops]),
            "alarmed_seeds": [
                seed for seed, trial in zip(seeds, calm, strict=True) if trial.alarms
            ],
        },
        "risk": parameters.risk,
    }


def _row(change: str, setting: str, trials: list[Trial], seeds: range) -> dict[str, Any]:
    late = [trial for trial in trials if trial.shown_in_final_stop]
    shown = [trial for trial in trials if trial.shown_at < math.inf and trial not in late]
    by_phase: dict[str, list[bool]] = {phase: [] for phase in PHASES}
    by_number: dict[int, list[bool]] = {number: [] for number in _AROUND}
    for trial in trials:
        first = sum(end < trial.changed_at for end, _ in trial.stops)
        # The stop in which a change shows belongs to it, however soon the stack recovers.
        later = [end for end, _ in trial.stops if end > max(trial.shown_at, trial.recovered_at)]
        if setting == FIXED:
            later = [end for end, _ in trial.stops if end > trial.shown_at]
        for number, (end, is_covered) in enumerate(trial.stops, -first):
            phase = "before" if number < 0 else "after" if end in later[1:] else "during"
            by_phase[phase].append(is_covered)
            by_number.get(number, []).append(is_covered)
    return {
        "change": change,
        "setting": setting,
        "runs": len(trials),
        "shown": len(shown),
        "collisions_once_shown": sum(trial.collided for trial in shown),
        "shown_in_final_stop": len(late),
        "collisions_in_final_stop": sum(trial.collided for trial in late),
        "collided_seeds": [seed for seed, each in zip(seeds, trials, strict=True) if each.collided],
        "worst_impact_speed": max(trial.impact_speed for trial in trials),
        "detected": sum(trial.detected_at < math.inf for trial in trials),
        "time_to_detect": _median([trial.detected_at - trial.shown_at for trial in shown]),
        "time_to_recover": _median([trial.recovered_at - trial.shown_at for trial in shown]),
        "mean_time": float(np.mean([trial.duration for trial in trials])),
        **{f"coverage_{phase}": _share(by_phase[phase]) for phase in PHASES},
        "coverage_by_stop": [
            {"stop": number, "stops": len(own), "coverage": _share(own)}
            for number, own in by_number.items()
        ],
    }


def _share(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None


def _median(delays: list[float]) -> float | None:
    """None if it did not happen in most runs. What came before the change showed counts as 0."""
    median = float(np.quantile(delays, 0.5, method="higher")) if delays else math.inf
    return max(median, 0.0) if median < math.inf else None
