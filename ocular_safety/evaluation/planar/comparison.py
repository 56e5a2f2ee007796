"""The filter against its rivals and its limit, on the same seeds."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ocular_safety.evaluation.campaign.campaign import Results
from ocular_safety.evaluation.campaign.runner import OURS, Outcome
from ocular_safety.evaluation.campaign.summary import CONFIDENCE, interval
from ocular_safety.evaluation.planar.filters import FREE

ON_ROUTE = 0.5  # m; a free run that slides farther off its route has lost time of its own
PHASES = "before", "during", "after"
SETTLING = 3.0  # s after a change that still count as during it
_RESAMPLES = 1000


def by_filter(results: Results, suite: str) -> dict[str, dict[int, Outcome]]:
    runs: dict[str, dict[int, Outcome]] = defaultdict(dict)
    for trial, outcome in results:
        if trial.suite == suite:
            runs[trial.filter][trial.seed] = outcome
    return dict(runs)


def time_lost(results: Results, suite: str) -> list[dict[str, Any]]:
    """For each other filter, on the seeds on which both it and ours arrived."""
    runs = by_filter(results, suite)
    if not {OURS, FREE} <= runs.keys():
        return []
    rows = []
    for name in [name for name in runs if name not in (OURS, FREE)]:
        three = [(runs[FREE][seed], runs[OURS][seed], run) for seed, run in runs[name].items()]
        three = [each for each in three if each[0].time and each[1].arrived and each[2].arrived]
        if not three:
            continue
        free, ours, theirs = np.array([[run.time for run in each] for each in three]).T
        kept = np.array([each[0].measures["strayed"] <= ON_ROUTE for each in three])
        picks = np.random.default_rng(0).integers(len(free), size=(_RESAMPLES, len(free)))
        losses = [(times - free)[picks].mean(axis=1) for times in (ours, theirs)]
        edges = (1.0 - CONFIDENCE) / 2.0, (1.0 + CONFIDENCE) / 2.0
        is_defined = bool((losses[1] > 0.0).all())
        rows.append(
            {
                "suite": suite,
                "filter": name,
                "seeds": len(free),
                "our_loss": float((ours - free).mean()),
                "their_loss": float((theirs - free).mean()),
                "loss_ratio": _ratio(ours - free, theirs - free),
                "interval": np.quantile(losses[0] / losses[1], edges).tolist()
                if is_defined
                else None,
                "loss_ratio_on_route": _ratio((ours - free)[kept], (theirs - free)[kept]),
                "time_ratio": _ratio(ours, theirs),
            }
        )
    return rows


def _ratio(ours: Any, theirs: Any) -> float | None:
    return float(ours.sum() / theirs.sum()) if theirs.sum() > 0.0 else None


def held_back(runs: dict[int, Outcome]) -> dict[str, float]:
    """Each cause's mean seconds a run, the greatest first."""
    total: Counter[str] = Counter()
    for run in runs.values():
        total.update(run.measures.get("held_back", {}))
    return {cause: seconds / len(runs) for cause, seconds in total.most_common()}


def coverage(results: Results) -> list[dict[str, Any]]:
    """The share of abrupt stops inside the envelope, by how they lie to the run's change."""
    groups: dict[tuple[str, str, str], list[dict[str, float]]] = defaultdict(list)
    for trial, outcome in results:
        start, end = outcome.measures.get("change") or (np.inf, np.inf)
        for stop in outcome.measures.get("abrupt_stops", []):
            passed = int(stop["until"] >= start) + int(stop["at"] > end + SETTLING)
            groups[trial.suite, trial.filter, PHASES[passed]].append(stop)
    rows = []
    for (suite, name, phase), stops in groups.items():
        inside = sum(bool(stop["inside"]) for stop in stops)
        used = [stop["taken"] / stop["allowed"] for stop in stops if stop["allowed"] > 0.0]
        rows.append(
            {
                "suite": suite,
                "filter": name,
                "phase": phase,
                "stops": len(stops),
                "inside": inside / len(stops),
                "interval": interval(inside, len(stops)),
                "envelope_used": float(np.median(used)) if used else None,
            }
        )
    return sorted(rows, key=lambda row: (row["suite"], row["filter"], PHASES.index(row["phase"])))
