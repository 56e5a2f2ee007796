"""Fits the tree whose leaves each get a conformal threshold."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from ocular_safety.arrays import Floats
from ocular_safety.conformal.partition import LEAF, Partition


def fit_partition(
    features: Floats, scores: Floats, min_leaf_samples: int, pruning: float = 0.0
) -> Partition:
    """Regresses scores on features. The thresholds must come from other samples than these.

    A split is kept only if it lowers the summed squared error by `pruning` times the variance of
    the scores. Splits of pure noise seldom reach 15.
    """
    regressor = DecisionTreeRegressor(
        min_samples_leaf=min_leaf_samples,
        ccp_alpha=pruning * float(np.var(scores)) / len(scores),
        random_state=0,
    )
    tree = regressor.fit(features, scores).tree_
    is_leaf = tree.children_left < 0
    return Partition(
        feature=np.where(is_leaf, LEAF, tree.feature).astype(np.int32),
        split=tree.threshold.copy(),
        left=np.where(is_leaf, np.cumsum(is_leaf) - 1, tree.children_left).astype(np.int32),
        right=tree.children_right.astype(np.int32),
    )
