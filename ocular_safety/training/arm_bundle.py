"""Makes an arm's bundle from its stops, with one leaf for each class of payload."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import Bundle, Manifest
from ocular_safety.calibration.arm_stops import score_arm_stop
from ocular_safety.calibration.scoring import Scored
from ocular_safety.calibration.thresholds import Thresholds
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.context.payload import Payload
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.filter.table import SCORED_SHARE
from ocular_safety.logs.arm_stops import find_stops
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.progress import Progress
from ocular_safety.records.motion import Stop
from ocular_safety.training.arm_model import STEP, export_arm, fit_arm
from ocular_safety.training.coverage import holds, judge
from ocular_safety.training.leaves import NO_STOPS, ONE_LEAF, with_scores
from ocular_safety.training.splits import LEAST_FITTING, stops_needed

_CLASSES = np.array([1.0, 2.0, 3.0]) / 3.0  # of the rated payload
_SPEED_COUNT = 6
_FIRST_SEED = 1_000_000


def by_class(stops: Sequence[Stop], masses: Floats) -> list[list[Stop]]:
    """Classed as in service, so that the scores hold the errors of weighing too."""
    stretches = [Payload(*stop.encoding).stretch(masses) for stop in stops]
    return [
        [
            replace(stop, stretch=row)
            for stop, own in zip(stops, stretches, strict=True)
            if own == row
        ]
        for row in range(len(masses))
    ]


def scored(bundle: Bundle, classes: Sequence[Sequence[Stop]]) -> list[list[Scored]]:
    model = DynamicsModel(bundle.dynamics_model, len(bundle.manifest.robot.braking), 1)
    compacted = compact(model, bundle.manifest, bundle.prototypes)
    return [[score_arm_stop(stop, compacted, bundle.prototypes) for stop in own] for own in classes]


def make_arm_bundle(
    parameters: ArmParameters, stops: Sequence[Stop], logs: list[str], confidence: float = 0.0
) -> Bundle:
    """A class with too few stops joins the next heavier one."""
    robot, needed = parameters.robot, stops_needed(parameters.risk, confidence)
    masses, row = np.unique(robot.max_payload * _CLASSES), 0
    while row < len(masses) - 1:
        is_enough = len(by_class(stops, masses)[row]) >= needed
        masses, row = (masses, row + 1) if is_enough else (np.delete(masses, row), row)
    classes = by_class(stops, masses)
    heaviest = len(by_class(stops, np.unique(robot.max_payload * _CLASSES))[-1])
    if heaviest < needed:
        unweighed = len(stops) - sum(map(len, classes))
        raise InputError(
            f"the logs have {heaviest} abrupt stops with a payload near robot.max_payload, and a "
            f"risk of {parameters.risk:g} needs {needed}; {unweighed} of all {len(stops)} had no "
            "efforts, or more than that payload"
        )
    # The fit is of rare poses, so it takes half of what the thresholds can spare.
    spare = [len(own) - samples_needed(parameters.risk, confidence) for own in classes]
    fitting = [
        np.random.default_rng(0).permutation(len(own)) < max(count // 2, LEAST_FITTING)
        for own, count in zip(classes, spare, strict=True)
    ]
    fit = fit_arm([list(compress(*pair)) for pair in zip(classes, fitting, strict=True)], robot)
    manifest = Manifest(
        robot=robot,
        floors={f"up to {mass:.3g} kg": row for row, mass in enumerate(masses)},
        step=STEP,
        latency=fit.latency,
        speed_count=_SPEED_COUNT,
        logs=logs,
        confidence=confidence,
    )
    draft = Bundle(
        manifest, export_arm(fit, masses), b"", masses[:, None], None, ONE_LEAF, NO_STOPS
    )
    held_out = [list(compress(own, ~chosen)) for own, chosen in zip(classes, fitting, strict=True)]
    # A score spans all joints, so no leaf may be split by joint or speed.
    return with_scores(draft, [[]] * len(classes), scored(draft, held_out), needed)


def simulated_stops(
    parameters: ArmParameters, stops: int, progress: Progress, seed: int = _FIRST_SEED
) -> list[Stop]:
    from ocular_safety.simulation.arm.stop_trials import STOPS_A_TRIAL, stop_trial

    seeds = range(seed, seed + stops // STOPS_A_TRIAL)
    trials = (stop_trial(parameters, each) for each in progress(seeds, "Stopping", len(seeds)))
    return [stop for traffic in trials for stop in find_stops(parameters, traffic)]


def describe_classes(bundle: Bundle, parameters: ArmParameters) -> list[dict[str, Any]]:
    calibration = Thresholds(bundle, parameters.risk).calibration(0.0)
    is_untried = calibration.top_speeds < SCORED_SHARE * np.array(parameters.robot.max_velocity)
    return [
        {
            "floor": name,
            "scored_stops": int(calibration.counts[leaf]),
            "threshold": float(threshold) if np.isfinite(threshold) else None,
            "untried_joints": ", ".join(compress(parameters.robot.joints, is_untried[leaf])),
        }
        for leaf, (name, threshold) in enumerate(
            zip(bundle.manifest.floors, calibration.thresholds, strict=True)
        )
    ]


def arm_coverage(bundle: Bundle, stops: Sequence[Stop], risk: float) -> dict[str, Any]:
    """For each class, how many of `stops` stayed within its threshold."""
    classes = scored(bundle, by_class(stops, bundle.prototypes[:, 0]))
    rows = [
        {"floor": name, "speeds": "all"}
        | judge(np.array([each.score for each in own]), threshold, risk)
        for name, own, threshold in zip(
            bundle.manifest.floors, classes, bundle.thresholds(risk), strict=True
        )
        if own
    ]
    if not rows:
        raise InputError("the logs hold no abrupt stop with a payload that the bundle knows")
    return {"risk": risk, "holds": holds(rows), "rows": rows}
