"""A binary tree that divides a feature space into leaves, stored as flat arrays."""

from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats, Integers
from ocular_safety.errors import InputError
from ocular_safety.jit import kernel

LEAF = -1


@dataclass(frozen=True)
class Partition:
    """Node i sends a sample to `left[i]` if its `feature[i]` is at most `split[i]`, else right.

    Node 0 is the root. At a leaf, `feature` is LEAF and `left` is the leaf's number.
    """

    feature: Integers
    split: Floats
    left: Integers
    right: Integers

    def __post_init__(self) -> None:
        nodes = len(self.feature)
        if nodes == 0 or any(len(part) != nodes for part in (self.split, self.left, self.right)):
            raise InputError("the partition's arrays are empty or differ in length")
        inner = np.flatnonzero(self.feature != LEAF)
        children = np.stack([self.left[inner], self.right[inner]])
        # Children that follow their parents make every descent end.
        if (children <= inner).any() or (children >= nodes).any() or self.feature.min() < LEAF:
            raise InputError("the partition is not a tree")
        if sorted(self.left[self.feature == LEAF]) != list(range(self.leaf_count)):
            raise InputError("the partition's leaves are not numbered from 0")

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.feature == LEAF))

    def leaves(self, features: Floats) -> Integers:
        """The leaf of each row of `features`."""
        if self.feature.max() >= features.shape[1]:
            raise InputError(f"the partition needs more than {features.shape[1]} features")
        return _descend(self.feature, self.split, self.left, self.right, features)


def compile_descent() -> None:
    """For a caller whose first real partition must not wait for the compiler."""
    zero = np.zeros(1, np.int32)
    Partition(zero + LEAF, np.zeros(1), zero, zero).leaves(np.zeros((1, 1), np.float32))


@kernel
def _descend(
    feature: Integers, split: Floats, left: Integers, right: Integers, features: Floats
) -> Integers:
    leaves = np.empty(len(features), dtype=left.dtype)
    for row in range(len(features)):
        node = 0
        while feature[node] != LEAF:
            node = left[node] if features[row, feature[node]] <= split[node] else right[node]
        leaves[row] = left[node]
    return leaves
