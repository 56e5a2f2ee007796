"""From logs to a bundle. Some stops fit the models and the partition; the others are scored."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.bundle.contents import NO_PRIOR, Bundle, Manifest
from ocular_safety.conformal.threshold import samples_needed
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.logs.log import Log
from ocular_safety.logs.measured_stops import MeasuredStop
from ocular_safety.parameters.schema import Parameters
from ocular_safety.progress import Progress, silent
from ocular_safety.records.knowledge import MAX_STRETCHES
from ocular_safety.robots.planar.stops import SCORED_AXES
from ocular_safety.training.balance import balanced
from ocular_safety.training.findings import Findings, FloorStops
from ocular_safety.training.floors import sort_by_floor
from ocular_safety.training.leaves import NO_STOPS, ONE_LEAF, with_scores
from ocular_safety.training.manoeuvres import manoeuvre
from ocular_safety.training.model.fit import fit_model
from ocular_safety.training.remarks import too_few_stops
from ocular_safety.training.splits import choose_fitting
from ocular_safety.training.stop_scores import score_stops, stops_in
from ocular_safety.training.vision.looks import Looks, learn_looks, share_encoder

_SPEED_COUNT = 8
_LEAST_STOPS = 5  # on a floor, for it to enter the bundle
_CHECKED_STOPS = 10  # of each floor's scored ones, on which the model's error is reported
# What `coverage` needs in order to read another log of the same robot.
_SETTINGS = {
    *("risk", "base_frame_id", "camera", "sources", "tf_topic", "tf_static_topic"),
    *("cmd_vel_in_topic", "cmd_vel_out_topic", "odom_topic", "imu_topic", "reference_odom_topic"),
}


@dataclass(frozen=True)
class Options:
    confidence: float = 0.0
    labels: Mapping[str, int] = field(default_factory=dict)  # names for the camera's floors
    make_encoder: Callable[[Floats], bytes] = share_encoder
    step: float = 0.05  # s that the model predicts
    # A user's own model, as ONNX or loaded. Its context has one share for each floor.
    model: bytes | DynamicsModel | None = None
    latency: float | None = None  # s before a command reaches that model; or `robot.latency`


def calibrate_logs(
    logs: Sequence[Log],
    parameters: Parameters,
    options: Options | None = None,
    progress: Progress = silent,
) -> Findings:
    """The bundle may lack thresholds; `Findings.check` refuses one that has none at all."""
    options, robot = options or Options(), parameters.robot
    needed = samples_needed(parameters.risk, options.confidence)
    stops, skipped = stops_in(logs, robot, progress)
    by_floor = sort_by_floor(stops, options.labels)
    for name in [name for name, own in by_floor.items() if len(own) < _LEAST_STOPS]:
        skipped[f"{name} has fewer than {_LEAST_STOPS} stops"] += len(by_floor.pop(name))
    if not by_floor:
        raise InputError(too_few_stops(logs, skipped, parameters.risk, options.confidence))
    if len(by_floor) >= MAX_STRETCHES:
        raise InputError(f"a bundle holds up to {MAX_STRETCHES - 1} floors, not {len(by_floor)}")
    fitting, scoring = zip(*(_split(own, needed) for own in by_floor.values()), strict=True)

    labels = [own[0].label for own in by_floor.values() if own[0].label is not None]
    looks = Looks(b"", None, np.eye(len(by_floor)))
    if labels:
        looks = learn_looks(logs, fitting, labels, options.make_encoder)
    fitted, prototypes, model = None, looks.typical, options.model
    latency = robot.latency if options.latency is None else options.latency
    if model is None:
        pairs = [(stop, floor) for floor, own in enumerate(fitting) for stop in own]
        drives = [manoeuvre(*pair) for pair in progress(pairs, "Fitting the model", len(pairs))]
        fitted = fit_model(drives, robot, options.step)
        model, latency = fitted.to_onnx(looks.typical.shape[1]), fitted.latency
        prototypes = np.hstack([looks.typical, fitted.numbers])
    manifest = Manifest(
        robot=robot,
        floors=dict(zip(by_floor, labels or range(len(by_floor)), strict=True)),
        step=options.step,
        latency=latency,
        speed_count=_SPEED_COUNT,
        logs=[name + f" ({n})" * (n > 1) for name, n in Counter(log.name for log in logs).items()],
        confidence=options.confidence,
        # The built-in model learns turning from driven wheels, which says little of locked ones.
        declared_axes=[SCORED_AXES] if fitted else [],
        settings=parameters.model_dump(mode="json", include=_SETTINGS),
    )
    exported, prior = (
        model if isinstance(model, bytes) else b"",
        fitted.prior if fitted else NO_PRIOR,
    )
    parts = exported, looks.encoder_model, prototypes, looks.novelty, ONE_LEAF, NO_STOPS
    draft = Bundle(manifest, *parts, prior=prior)
    if isinstance(model, bytes):
        model = DynamicsModel(model, len(robot.braking), prototypes.shape[1])
    if fitted:
        draft = balanced(draft, model, fitting)

    shaping, scored = (
        [score_stops(draft, model, floor, own) for floor, own in enumerate(part)]
        for part in (fitting, scoring)
    )
    checked = [
        manoeuvre(stop, floor)
        for floor, own in enumerate(scoring if fitted else ())
        for stop in own[:: 1 + len(own) // _CHECKED_STOPS]
    ]
    return Findings(
        with_scores(draft, shaping, scored, needed),
        model,
        parameters.risk,
        [FloorStops(*each) for each in zip(by_floor, fitting, scoring, scored, strict=True)],
        logs,
        skipped,
        fitted,
        fitted.errors(checked) if fitted and checked else None,
    )


def _split(stops: list[MeasuredStop], needed: int) -> tuple[list[MeasuredStop], list[MeasuredStop]]:
    """Whole manoeuvres. Those that were searched out for being bad may only fit."""
    fair = [stop for stop in stops if stop.log.is_exchangeable]
    fitting = [stop for stop in stops if not stop.log.is_exchangeable]
    scoring: list[MeasuredStop] = []
    for stop, fits in zip(fair, choose_fitting(len(fair), needed), strict=True):
        (fitting if fits else scoring).append(stop)
    return fitting, scoring
