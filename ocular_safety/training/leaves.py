"""Gives each floor leaves of its own, and each leaf its scores."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.bundle.contents import MOTION_FEATURES, Bundle, ScoredStops
from ocular_safety.calibration.scoring import Scored
from ocular_safety.conformal.partition import LEAF, Partition
from ocular_safety.training.partition import fit_partition
from ocular_safety.training.splits import block_length, run_length

_RESERVE = 2.5  # a floor is split only into leaves that expect this many times the scores needed
_PRUNING = 10.0
ONE_LEAF = Partition(np.full(1, LEAF, np.int32), np.zeros(1), *np.zeros((2, 1), np.int32))
NO_STOPS = ScoredStops(np.zeros(0), np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def with_scores(
    draft: Bundle,
    fitted: Sequence[Sequence[Scored]],
    held_out: Sequence[Sequence[Scored]],
    needed: int,
) -> Bundle:
    """Both lists have each floor's stops, in order. Only `fitted` shapes the partition."""
    appearance = draft.prototypes[:, : draft.appearance_size]
    noise, trees = np.zeros_like(appearance), []
    for floor, (own, others) in enumerate(zip(fitted, held_out, strict=True)):
        least = math.ceil(_RESERVE * needed * len(own) / max(len(others), 1))
        trees.append(ONE_LEAF)
        if own:
            features = np.array([stop.features for stop in own])
            noise[floor] = features[:, MOTION_FEATURES:][:, : draft.appearance_size].std(axis=0)
            scores = np.array([stop.score for stop in own])
            trees[floor] = fit_partition(features[:, :MOTION_FEATURES], scores, least, _PRUNING)
    partition = _join(trees, appearance, noise)

    stops = [stop for own in held_out for stop in own]
    scores = np.array([stop.score for stop in stops])
    leaves = leaves_of(stops, partition)
    length_of = block_length if draft.manifest.confidence else run_length
    lengths = [length_of(scores[leaves == leaf]) for leaf in range(partition.leaf_count)]
    axes, speeds = [stop.axis for stop in stops], [stop.speed for stop in stops]
    return replace(
        draft,
        manifest=draft.manifest.model_copy(update={"block_lengths": lengths}),
        partition=partition,
        stops=ScoredStops(scores, leaves, np.array(axes, dtype=int), np.array(speeds)),
    )


def leaves_of(stops: Sequence[Scored], partition: Partition) -> Integers:
    if not stops:
        return NO_STOPS.leaves
    return partition.leaves(np.array([stop.features for stop in stops]))


def _join(trees: list[Partition], appearance: Floats, noise: Floats) -> Partition:
    """Parts the floors where the gap between them is widest for the camera's noise."""
    if len(trees) == 1:
        return trees[0]
    order = appearance.argsort(axis=0)
    values, spread = (np.take_along_axis(each, order, axis=0) for each in (appearance, noise))
    gaps = np.diff(values, axis=0) / (spread[1:] + spread[:-1] + 1e-9)
    place, feature = np.unravel_index(gaps.argmax(), gaps.shape)
    low, high = (
        _join([trees[floor] for floor in side], appearance[side], noise[side])
        for side in np.split(order[:, feature], [place + 1])
    )
    start = 1 + len(low.feature)
    high_left = high.left + np.where(high.feature == LEAF, low.leaf_count, start)
    return Partition(
        np.r_[MOTION_FEATURES + feature, low.feature, high.feature].astype(np.int32),
        np.r_[values[place : place + 2, feature].mean(), low.split, high.split],
        np.r_[1, low.left + (low.feature != LEAF), high_left].astype(np.int32),
        np.r_[start, low.right + 1, high.right + start].astype(np.int32),
    )
