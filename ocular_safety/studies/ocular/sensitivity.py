"""How coverage and volume answer to wrong labels, scarce data and floors that only look alike."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from ocular_safety.studies.ocular.dynamics import SLIP
from ocular_safety.studies.ocular.folds import Folds
from ocular_safety.studies.ocular.maps import MAPS, Map
from ocular_safety.studies.ocular.methods import DEFAULT_METHOD, METHODS, Method
from ocular_safety.studies.ocular.recording import Conditions

PLANAR_MAPS = tuple(map_ for map_ in MAPS if map_.world == "planar")

# The factor that is varied, its level, and the conditions that result.
Case = tuple[str, float, Conditions]
CASES: tuple[Case, ...] = (
    *(("label noise", share, Conditions(label_noise=share)) for share in (0.0, 0.1, 0.2, 0.4)),
    *(("places", places, Conditions(places=places)) for places in (1200, 450, 210)),
    *(("test slip", ratio, Conditions(test_slip=ratio * SLIP)) for ratio in (0.5, 0.8, 1.2, 1.5)),
    *(
        ("test slip, mixed", ratio, Conditions(test_slip=ratio * SLIP, other_slips=slips))
        for slips in [(0.5 * SLIP, SLIP, 1.5 * SLIP)]
        for ratio in (0.5, 1.0, 1.5)
    ),
)


def sensitivity(
    method: Method = METHODS[DEFAULT_METHOD],
    left_out: Sequence[Map] = PLANAR_MAPS,
    cases: Sequence[Case] = CASES,
    seed: int = 0,
) -> Iterator[dict[str, object]]:
    """One row a case: each figure's mean over the maps that are left out in turn."""
    folds = Folds(seed)
    for factor, level, conditions in cases:
        figures = []
        for map_ in left_out:
            fold, held_out = folds.leave_out(map_, conditions)
            figures.append(asdict(held_out.accuracy(method(fold))))
        means = {name: float(np.mean([each[name] for each in figures])) for name in figures[0]}
        yield {"factor": factor, "level": level, **means}
