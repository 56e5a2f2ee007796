"""The methods that are compared. A method is a function from a `Fold` to a `Scaler`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.local_calibration import LocalCalibration, Scenes, Uncertainty
from ocular_safety.studies.ocular.dynamics import MODEL, RISK
from ocular_safety.studies.ocular.recording import Log, Queries, Sights
from ocular_safety.training.local_calibration import CalibrationSettings, calibrate

DEFAULT_METHOD = "OCULAR+"


@dataclass(frozen=True)
class Fold:
    """Two logs of one size. Neither holds a test transition."""

    other_maps: Log
    test_map: Log
    seed: int


class Scaler(Protocol):
    def encode(self, sights: Sights) -> Scenes:
        """What the method keeps of each place."""

    def scales(self, scenes: Scenes, queries: Queries) -> Floats:
        """The factor on the model's covariance. `scenes` has one row for each query."""


Method = Callable[[Fold], Scaler]


class Blind:
    """The base of a scaler that uses no sensor."""

    def encode(self, sights: Sights) -> Scenes:
        return Scenes(np.empty((len(sights.views), 0)), np.ones(len(sights.views), dtype=bool))


class Uncalibrated(Blind):
    def scales(self, scenes: Scenes, queries: Queries) -> Floats:
        return np.ones(len(queries.place))


@dataclass(frozen=True)
class TreeScaler(Blind):
    """Every conformal method here is the library's, shown a different part of the data."""

    calibration: LocalCalibration
    sight: str | None  # the field of `Sights` that is encoded
    world_frame: bool

    def encode(self, sights: Sights) -> Scenes:
        if self.sight is None:
            return super().encode(sights)
        return self.calibration.encode(getattr(sights, self.sight))

    def uncertainty(self, scenes: Scenes, queries: Queries) -> Uncertainty:
        return self.calibration.query_encoded(scenes, *_motion(queries, self.world_frame))

    def scales(self, scenes: Scenes, queries: Queries) -> Floats:
        return self.uncertainty(scenes, queries).scale


def _motion(queries: Queries, world_frame: bool) -> tuple[Floats, Floats]:
    if world_frame:
        return queries.states, queries.actions
    return queries.body_velocities, queries.body_actions


def tree_method(
    settings: CalibrationSettings,
    sight: str | None = None,
    test_map_data: bool = False,
    world_frame: bool = False,
) -> Method:
    def fit(fold: Fold) -> TreeScaler:
        log = fold.test_map if test_map_data else fold.other_maps
        velocities, actions = _motion(log.queries, world_frame)
        calibration = calibrate(
            MODEL,
            log.queries.states,
            log.queries.actions,
            log.next_states,
            velocities=velocities,
            action_features=actions,
            observations=getattr(log.sights, sight) if sight else None,
            observation_rows=log.queries.place if sight else None,
            settings=replace(settings, seed=fold.seed),
        )
        return TreeScaler(calibration, sight, world_frame)

    return fit


PUBLISHED_SETTINGS = CalibrationSettings(
    risk=RISK, norms=False, false_alarm=None, latent_size=16, training_steps=1000
)
_ONE_LEAF = replace(PUBLISHED_SETTINGS, min_leaf_samples=10**9)

METHODS: Mapping[str, Method] = {
    "NoCP": lambda fold: Uncalibrated(),
    "SplitCP": tree_method(_ONE_LEAF, test_map_data=True),
    "LUCCa": tree_method(PUBLISHED_SETTINGS, test_map_data=True, world_frame=True),
    "OCULAR": tree_method(PUBLISHED_SETTINGS, "views"),
    "OCULAR, test-map data": tree_method(PUBLISHED_SETTINGS, "views", test_map_data=True),
    "OCULAR, no image": tree_method(PUBLISHED_SETTINGS),
    DEFAULT_METHOD: tree_method(CalibrationSettings(risk=RISK), "patches"),
}
