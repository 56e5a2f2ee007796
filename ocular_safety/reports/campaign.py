"""A campaign as one page of HTML that needs no other file."""

import platform
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ocular_safety.evaluation.campaign import summary
from ocular_safety.evaluation.campaign.campaign import Plan, Results
from ocular_safety.evaluation.campaign.runner import OURS
from ocular_safety.evaluation.campaign.store import code_version
from ocular_safety.evaluation.planar import comparison
from ocular_safety.evaluation.planar.filters import ABLATIONS, FREE, rivals
from ocular_safety.evaluation.planar.runner import PlanarRunner
from ocular_safety.files import write_atomically
from ocular_safety.reports import campaign_plots as plots
from ocular_safety.resources import resource


def _shown(value: Any, form: str = ".2f") -> str:
    if value is None or isinstance(value, jinja2.Undefined):
        return "-"
    if isinstance(value, list | tuple):
        return " to ".join(format(each, form) for each in value)
    return format(value, form)


def _latencies(results: Results) -> list[dict[str, Any]]:
    steps: dict[str, list[list[float]]] = {}
    for trial, outcome in results:
        if "step_us" in outcome.measures:
            steps.setdefault(trial.filter, []).append(outcome.measures["step_us"])
    return [
        {"filter": name, "typical": np.median(each, axis=0).tolist(), "worst": np.max(each)}
        for name, each in steps.items()
    ]


def _promises(plan: Plan, details: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The wheeled suites count together. Each other one has a promise of its own."""
    counts: dict[str, Counter[str]] = {}
    for row in details:
        if row["filter"] == OURS and row["within_promise"]:
            is_wheeled = isinstance(plan.suites[row["suite"]].settings, PlanarRunner)
            count = counts.setdefault("" if is_wheeled else row["suite"], Counter())
            count.update(runs=row["runs"], hits=row["collisions"])
    return [
        {"suite": name, **count, "rate": summary.interval(count["hits"], count["runs"])}
        for name, count in sorted(counts.items())
    ]


def save_report(plan: Plan, results: Results, file: Path) -> None:
    details, stops = summary.details(results), comparison.coverage(results)
    compared = [row for row in details if row["filter"] not in (*ABLATIONS, FREE)]
    runs = {name: comparison.by_filter(results, name) for name in plan.suites}
    changes = {name: getattr(suite.settings, "change", None) for name, suite in plan.suites.items()}
    disguised = [each for each in results if changes[each[0].suite] == "disguise"]
    around_changes = [row for row in stops if changes[row["suite"]]]
    groups = {
        counts: [row for row in compared if row["within_promise"] == counts]
        for counts in (True, False)
    }
    content = {
        "plan": plan,
        "changes": changes,
        "seeds": (min(each.seed for each in plan.trials), max(each.seed for each in plan.trials)),
        "version": code_version(),
        "machine": f"{platform.machine()}, Python {platform.python_version()}",
        "promises": _promises(plan, details),
        "groups": [
            {"counts": counts, "rows": rows, "plot": plots.collisions(rows)}
            for counts, rows in groups.items()
            if rows
        ],
        "ablations": [row for row in details if row["filter"] in ABLATIONS],
        "comparisons": [
            {
                "suite": name,
                "rows": rows,
                "losses": plots.time_lost(runs[name]),
                "causes": plots.causes(runs[name]),
            }
            for name in plan.suites
            if (rows := comparison.time_lost(results, name))
        ],
        "rivals": {name: rival.model_dump() for name, rival in rivals().items()},
        "coverage": stops,
        "coverage_plot": around_changes and plots.coverage(around_changes),
        "wrong_context_plot": disguised and plots.wrong_context(disguised),
        "failures": [row for row in details if row["filter"] == OURS and row["collisions"]],
        "latencies": _latencies(results),
    }
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("sim/report")), autoescape=True, trim_blocks=True
    )
    pages.filters["shown"] = _shown
    pages.globals.update(OURS=OURS, ON_ROUTE=comparison.ON_ROUTE, SETTLING=comparison.SETTLING)
    write_atomically(file, pages.get_template("page.html").render(content).encode())
