"""The methods that are compared. A method is a function from a `Fold` to a `Scaler`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.conformal.local_calibration import LocalCalibration, Scenes, Uncertainty
from ocular_safety.studies.ocular.dynamics import MODEL, RISK
from ocular_safety.studies.ocular.recording import Log, Queries, Sights
from ocular_safety.training.local_calibration import CalibrationSettings, calibrate

DEFAULT_METHOD = "OCULAR+"

# What a tree sees beside velocity and action.
Context = Literal["nothing", "position", "views", "patches"]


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
        places = len(sights.patches)
        return Scenes(np.empty((places, 0)), np.ones(places, dtype=bool))


class Uncalibrated(Blind):
    def scales(self, scenes: Scenes, queries: Queries) -> Floats:
        return np.ones(len(queries.place))


@dataclass(frozen=True)
class TreeScaler(Blind):
    """Every conformal method here is the library's, shown a different part of the data."""

    calibration: LocalCalibration
    context: Context

    def encode(self, sights: Sights) -> Scenes:
        if self.context in ("views", "patches"):
            return self.calibration.encode(getattr(sights, self.context))
        return super().encode(sights)

    def uncertainty(self, scenes: Scenes, queries: Queries) -> Uncertainty:
        if self.context == "position":
            scenes = Scenes(queries.states[:, :2], scenes.familiar)
        return self.calibration.query_encoded(scenes, *_motion(queries, self.context))

    def scales(self, scenes: Scenes, queries: Queries) -> Floats:
        return self.uncertainty(scenes, queries).scale


def _motion(queries: Queries, context: Context) -> tuple[Floats, Floats]:
    if context == "position":
        return queries.states[:, 2:], queries.actions
    return queries.body_velocities, queries.body_actions


def tree_method(
    settings: CalibrationSettings, context: Context, test_map_data: bool = False
) -> Method:
    def fit(fold: Fold) -> TreeScaler:
        log = fold.test_map if test_map_data else fold.other_maps
        queries = log.queries
        observations, rows = {
            "nothing": (None, None),
            "position": (queries.states[:, :2], None),
            "views": (log.sights.views, queries.place),
            "patches": (log.sights.patches, queries.place),
        }[context]
        velocities, actions = _motion(queries, context)
        calibration = calibrate(
            MODEL,
            queries.states,
            queries.actions,
            log.next_states,
            velocities=velocities,
            action_features=actions,
            observations=observations,
            observation_rows=rows,
            settings=replace(settings, seed=fold.seed),
        )
        return TreeScaler(calibration, context)

    return fit


_DEFAULT = CalibrationSettings(risk=RISK)
_PUBLISHED = replace(_DEFAULT, norms=False, false_alarm=None, latent_size=16, training_steps=1000)
_ONE_LEAF = replace(_PUBLISHED, min_leaf_samples=10**9)

METHODS: Mapping[str, Method] = {
    "NoCP": lambda fold: Uncalibrated(),
    "SplitCP": tree_method(_ONE_LEAF, "nothing", test_map_data=True),
    "LUCCa": tree_method(_PUBLISHED, "position", test_map_data=True),
    "LUCCa+": tree_method(replace(_PUBLISHED, norms=True), "position", test_map_data=True),
    "OCULAR": tree_method(_PUBLISHED, "views"),
    "OCULAR, test-map data": tree_method(_PUBLISHED, "views", test_map_data=True),
    "OCULAR, no image": tree_method(_PUBLISHED, "nothing"),
    DEFAULT_METHOD: tree_method(_DEFAULT, "patches"),
}
