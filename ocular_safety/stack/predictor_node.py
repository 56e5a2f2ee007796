"""The node that runs `people.model` on the filter's tracks."""

import dataclasses
from collections import deque
from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.dynamics.path_model import PathModel
from ocular_safety.errors import InputError
from ocular_safety.parameters.schema import Parameters
from ocular_safety.records.tracks import PAST_STEPS, STEP, Tracks
from ocular_safety.stack.component import Component
from ocular_safety.stack.ports import FORECASTS, TRACKS

_AGES = STEP * np.arange(PAST_STEPS)[::-1]

Sighting = tuple[float, ...]  # stamp, x, y, vx, vy


def _history(sightings: deque[Sighting]) -> Floats:
    """A young track is taken to have come at the velocity that it has now."""
    stamps, x, y, vx, vy = np.transpose(sightings)
    times = stamps[-1] - _AGES
    known = np.column_stack([np.interp(times, stamps, x), np.interp(times, stamps, y)])
    history: Floats = known + np.outer(np.minimum(times - stamps[0], 0.0), (vx[-1], vy[-1]))
    return history


class PredictorNode(Component):
    def __init__(self, parameters: Parameters) -> None:
        self._model = PathModel(Path(parameters.people.model))
        self._sightings: dict[int, deque[Sighting]] = {}
        super().__init__([(TRACKS, self._on_tracks)], [FORECASTS])

    def _on_tracks(self, now: float, tracks: Tracks) -> None:
        try:
            tracks = tracks.checked()
            self._remember(tracks)
            if len(tracks.ids):
                paths = self._model.predict(np.array([*map(_history, self._sightings.values())]))
                self.send(FORECASTS, dataclasses.replace(tracks, paths=paths).checked())
        except InputError as error:
            self.note(f"{error}; the filter predicts constant velocity")
        else:
            self.note("")

    def _remember(self, tracks: Tracks) -> None:
        known, stamp = self._sightings, tracks.stamp
        self._sightings = {name: known.get(name, deque()) for name in tracks.ids.tolist()}
        states = np.hstack([tracks.positions, tracks.velocities]).tolist()
        for sightings, state in zip(self._sightings.values(), states, strict=True):
            while sightings and sightings[-1][0] >= stamp:
                sightings.pop()
            sightings.append((stamp, *state))
            while len(sightings) > 1 and sightings[1][0] <= stamp - _AGES[0]:
                sightings.popleft()
