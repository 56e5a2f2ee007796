"""Runs suites behind their filters, and takes up an interrupted campaign where it ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ocular_safety.errors import InputError
from ocular_safety.evaluation.campaign.runner import Outcome, Runner, Setup, UnavailableError
from ocular_safety.evaluation.campaign.store import Store, fingerprint
from ocular_safety.evaluation.campaign.suites import Suite
from ocular_safety.progress import Progress
from ocular_safety.simulation.parallel import stream_trials


@dataclass(frozen=True)
class Selection:
    is_quick: bool = False
    runs: int | None = None  # in place of each suite's own number
    first_seed: int = 0
    filters: Sequence[str] = ()  # in place of each suite's own

    def seeds(self, suite: Suite) -> range:
        count = self.runs or (suite.quick_runs if self.is_quick else suite.runs)
        return range(self.first_seed, self.first_seed + count)


@dataclass(frozen=True)
class Trial:
    suite: str
    filter: str
    seed: int
    within_promise: bool
    fingerprint: str

    @property
    def key(self) -> str:
        return f"{self.fingerprint} {self.filter} {self.seed}"


Results = list[tuple[Trial, Outcome]]


@dataclass
class Plan:
    setup: Setup
    suites: dict[str, Suite] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # each suite's reason
    notes: list[str] = field(default_factory=list)


def plan_campaign(suites: Mapping[str, Suite], setup: Setup, selection: Selection) -> Plan:
    """Which runs count towards the promise is settled here, before any has begun."""
    known = dict.fromkeys(name for suite in suites.values() for name in suite.settings.filters)
    for name in selection.filters:
        if name not in known:
            raise InputError(f"--filter needs one of {', '.join(known)}, not {name}")
    plan = Plan(setup)
    for name, suite in suites.items():
        try:
            plan.trials += _trials(name, suite, setup, selection)
        except UnavailableError as error:
            plan.skipped[name] = str(error)
        else:
            plan.suites[name] = suite
            plan.notes += [note for note in suite.settings.notes(setup) if note not in plan.notes]
    if not plan.trials:
        reasons = list(plan.skipped.values())
        raise InputError(f"no suite can run: {max(reasons, key=reasons.count)}")
    return plan


def _trials(name: str, suite: Suite, setup: Setup, selection: Selection) -> list[Trial]:
    runner, mark = suite.settings, fingerprint(suite.settings, setup)
    wanted = dict.fromkeys(selection.filters or suite.filters)
    filters = [each for each in wanted if each in runner.filters and runner.offers(setup, each)]
    if not filters:
        raise UnavailableError(f"{', '.join(wanted)} cannot run with this suite and robot")
    counts = {seed: runner.within_promise(setup, seed) for seed in selection.seeds(suite)}
    return [Trial(name, each, seed, counts[seed], mark) for seed in counts for each in filters]


def run_campaign(plan: Plan, store: Store, progress: Progress) -> Results:
    missing = [trial for trial in plan.trials if store.get(trial.key) is None]
    jobs = [(plan.suites[trial.suite].settings, plan.setup, trial) for trial in missing]
    title = f"Running {len(missing):,} of {len(plan.trials):,} runs"
    for key, outcome in progress(stream_trials(_run, jobs), title, len(jobs)):
        store.put(key, outcome)
    return [(trial, outcome) for trial in plan.trials if (outcome := store.get(trial.key))]


def _run(runner: Runner, setup: Setup, trial: Trial) -> tuple[str, Outcome]:
    if fingerprint(runner, setup) != trial.fingerprint:
        raise InputError("a worker has other code, libraries or files than this command started on")
    return trial.key, runner.run(setup, trial.filter, trial.seed)
