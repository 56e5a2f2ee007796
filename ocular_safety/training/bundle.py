"""Makes a bundle from recorded stops: encoder, model, partition and scores, on disjoint data."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ocular_safety.arrays import Flags, Floats
from ocular_safety.bundle.contents import Bundle, Manifest, ScoredStops
from ocular_safety.calibration.scoring import Scored, score_stop
from ocular_safety.conformal.encoder import Encoder
from ocular_safety.conformal.novelty import fit_novelty
from ocular_safety.context.ground import TILE
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.parameters.robot import RobotParameters
from ocular_safety.records.motion import Stop
from ocular_safety.training.braking_model import export_model, fit_braking
from ocular_safety.training.encoder import train_encoder
from ocular_safety.training.partition import fit_partition

_STEP = 0.05  # s
_SPEED_COUNT = 8
_LEAST_STOPS = 25  # on each floor
_LEAF_SHARE = 0.3  # of one floor's stops
_PRUNING = 10.0
_FLOOR_APART = 1000.0  # added to the scores of each next floor, so that no leaf pools two
# An alarm brakes the robot as for its worst floor. Novel ground lies much farther out than this.
_NOVELTY_SLACK = 2.0


def make_bundle(
    stops: Sequence[Stop],
    passing: Floats,
    robot: RobotParameters,
    floors: dict[str, int],
    logs: list[str],
    make_encoder: Callable[[Floats], bytes] = train_encoder,
) -> Bundle:
    """Each stop's encoding is its raw footprint. `passing` has more, from ordinary driving.

    A fifth of the stops fit the model, a fifth the partition, and the rest give the thresholds.
    """
    stretches = np.array([stop.stretch for stop in stops], dtype=int)
    for name, count in zip(
        floors, np.bincount(stretches, minlength=len(floors) + 1)[1:], strict=True
    ):
        if count < _LEAST_STOPS:
            raise InputError(f"floor {name} has {count} stops, and needs at least {_LEAST_STOPS}")
    # Dealing the stops out floor by floor gives each part its share of every floor.
    part = np.empty(len(stops), dtype=int)
    part[np.lexsort((np.random.default_rng(0).random(len(stops)), stretches))] = (
        np.arange(len(stops)) % 5
    )
    fitting, splitting, scoring = part == 0, part == 1, part > 1

    shape = -1, 1 + len(floors), TILE, TILE
    footprints, passing = (
        np.array([stop.encoding for stop in stops]).reshape(shape),
        passing.reshape(shape),
    )
    # Neighbouring frames are alike, so the halves are earlier and later driving.
    earlier, later = np.array_split(passing, 2)
    known = np.concatenate([footprints[fitting], earlier])
    encoder = Encoder(make_encoder(known))
    encodings = encoder.encode(footprints)
    novelty = fit_novelty(
        encoder.encode(known), np.concatenate([encodings[splitting], encoder.encode(later)])
    )
    prototypes = np.array(
        [encodings[fitting & (stretches == 1 + floor)].mean(axis=0) for floor in range(len(floors))]
    )

    fit = fit_braking([stops[int(index)] for index in np.flatnonzero(fitting)], robot, len(floors))
    manifest = Manifest(
        robot=robot,
        floors=floors,
        step=_STEP,
        latency=fit.latency,
        speed_count=_SPEED_COUNT,
        logs=logs,
    )
    exported = export_model(fit, prototypes, robot, _STEP)
    model = DynamicsModel(exported, len(robot.braking), encoder.latent_size)

    def scored(chosen: Floats, rows: Flags) -> list[Scored]:
        compacted = compact(model, manifest, chosen)
        return [
            score_stop(replace(stops[int(index)], stretch=row), robot, compacted, chosen)
            for row, index in enumerate(np.flatnonzero(rows))
        ]

    # The tree sees each floor's typical encoding, so it cannot split on a camera's noise.
    for_tree = scored(prototypes[stretches[splitting] - 1], splitting)
    scores = np.array([stop.score for stop in for_tree])
    targets = scores + _FLOOR_APART * stretches[splitting]
    partition = fit_partition(
        np.array([stop.features for stop in for_tree]),
        targets,
        max(int(_LEAF_SHARE * np.bincount(stretches[splitting])[1:].min()), 1),
        _PRUNING * float(scores.var() / targets.var()),
    )
    held_out = scored(encodings[scoring], scoring)
    return Bundle(
        manifest=manifest,
        dynamics_model=exported,
        encoder_model=encoder.model,
        prototypes=prototypes,
        novelty=replace(novelty, threshold=_NOVELTY_SLACK * novelty.threshold),
        partition=partition,
        stops=ScoredStops(
            scores=np.array([stop.score for stop in held_out]),
            leaves=partition.leaves(np.array([stop.features for stop in held_out])),
            axes=np.array([stop.axis for stop in held_out]),
            speeds=np.array([stop.speed for stop in held_out]),
        ),
    )
