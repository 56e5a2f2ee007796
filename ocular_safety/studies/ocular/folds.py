"""Leaves one map out: calibration logs from it and from the others, and its test transitions."""

import itertools
import zlib
from collections.abc import Sequence

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.studies.ocular.maps import MAPS, Map
from ocular_safety.studies.ocular.methods import Fold
from ocular_safety.studies.ocular.recording import Conditions, Log, Tour, draw_log, record_tour
from ocular_safety.studies.ocular.scoring import HeldOut
from ocular_safety.studies.ocular.sensors import open_sensor

_TEST_PLACES, _TEST_STEPS_PER_PLACE = 1116, 4  # the paper's 4,464 transitions a map
_STEPS_PER_PLACE = 60


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """A stream for each purpose, so that no result depends on what else was run."""
    return np.random.default_rng([seed, zlib.crc32(repr(purpose).encode())])


class Folds:
    """Keeps the tours of one world, since recording is slow and every fold needs them."""

    def __init__(self, seed: int, maps: Sequence[Map] = MAPS) -> None:
        self._seed, self._maps = seed, maps
        self._tours: dict[tuple[Map, str], Tour] = {}
        self._recorded_under: tuple[str, float] | None = None

    def leave_out(self, map_: Map, conditions: Conditions) -> tuple[Fold, HeldOut]:
        others = [other for other in self._maps if other.world == map_.world and other != map_]
        if not others:
            raise InputError(f"leaving out {map_.name} leaves no other {map_.world} map")
        random = generator(self._seed, "steps", map_.name)

        def draw(
            purpose: str, slips: dict[Map, float], places: int, steps: int
        ) -> tuple[Log, Floats]:
            parts = []
            for source, slip in slips.items():
                tour = self._tour(source, purpose, places // len(slips), conditions.label_noise)
                parts.append((tour, slip * source.is_slippery(tour.poses[:, :2])))
            return draw_log(parts, steps, random)

        own = {map_: conditions.test_slip}
        foreign = dict(zip(others, itertools.cycle(conditions.other_slips)))
        test, means = draw("test", own, _TEST_PLACES, _TEST_STEPS_PER_PLACE)
        test_map, _ = draw("calibration", own, conditions.places, _STEPS_PER_PLACE)
        other_maps, _ = draw("calibration", foreign, conditions.places, _STEPS_PER_PLACE)
        held_out = HeldOut(test, means, map_.is_slippery(test.queries.states[:, :2]))
        return Fold(other_maps, test_map, self._seed), held_out

    def _tour(self, map_: Map, purpose: str, places: int, label_noise: float) -> Tour:
        if self._recorded_under != (map_.world, label_noise):
            self._tours, self._recorded_under = {}, (map_.world, label_noise)
        tour = self._tours.get((map_, purpose))
        if tour is None or len(tour.poses) < places:
            with open_sensor(map_) as sensor:
                random = generator(self._seed, purpose, map_.name)
                tour = record_tour(map_, sensor, places, label_noise, random)
            self._tours[map_, purpose] = tour
        return tour.first(places)
