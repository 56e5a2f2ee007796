"""Compares methods on every map, leaving that map out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.studies.ocular.folds import Folds, generator
from ocular_safety.studies.ocular.ground import field_of_view
from ocular_safety.studies.ocular.maps import MAPS, Map
from ocular_safety.studies.ocular.methods import METHODS, Method, Scaler, TreeScaler
from ocular_safety.studies.ocular.recording import Conditions
from ocular_safety.studies.ocular.scoring import Accuracy, HeldOut
from ocular_safety.studies.ocular.sensors import open_sensor
from ocular_safety.studies.ocular.trials import Trial, run_trial

TRIALS, QUICK_TRIALS = 30, 3


@dataclass(frozen=True)
class Leaves:
    """Where a tree sends each test transition."""

    states: Floats
    actions: Floats
    leaf: Integers
    scale: Floats


@dataclass(frozen=True)
class Result:
    map: Map
    method: str
    accuracy: Accuracy
    trials: list[Trial]
    leaves: Leaves | None

    def row(self) -> dict[str, object]:
        """Plain values, with shares from 0 to 1. `steps` is the mean over successes."""
        outcomes = np.array([trial.outcome for trial in self.trials])
        steps = [len(trial.states) - 1 for trial in self.trials if trial.outcome == "success"]
        return {
            "world": self.map.world,
            "map": self.map.name,
            "method": self.method,
            **asdict(self.accuracy),
            **{
                kind: float(np.mean(outcomes == kind))
                for kind in ("success", "collision", "timeout")
            },
            "trials": len(self.trials),
            "steps": float(np.mean(steps)) if steps else None,
        }


def compare(
    methods: Mapping[str, Method] = METHODS,
    maps: Sequence[Map] = MAPS,
    trials: int = TRIALS,
    seed: int = 0,
    conditions: Conditions | None = None,
) -> Iterator[Result]:
    """One result for each map and method. All methods get the same data and the same noise."""
    if trials < 1:
        raise InputError("a comparison needs at least one trial")
    conditions = conditions or Conditions()
    folds = Folds(seed, maps)
    for map_ in maps:
        fold, held_out = folds.leave_out(map_, conditions)
        in_view = field_of_view(fold.other_maps.sights.views)
        with open_sensor(map_) as sensor:
            for name, method in methods.items():
                scaler = method(fold)
                accuracy = held_out.accuracy(scaler)
                noises = (generator(seed, "trial", map_.name, number) for number in range(trials))
                runs = [
                    run_trial(map_, sensor, scaler, in_view, noise, conditions) for noise in noises
                ]
                yield Result(map_, name, accuracy, runs, _leaves(scaler, held_out))


def _leaves(scaler: Scaler, held_out: HeldOut) -> Leaves | None:
    if not isinstance(scaler, TreeScaler):
        return None
    queries = held_out.log.queries
    answer = scaler.uncertainty(held_out.scenes(scaler), queries)
    return Leaves(queries.states, queries.actions, answer.leaf, answer.scale)
