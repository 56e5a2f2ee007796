"""One linear representation for many tasks, by De-bias and Feature-Whiten.

    y = head[task] @ basis @ x + noise

After Zhang, Toso, Anderson and Matni, arXiv 2308.04428. Plain alternating descent moves the basis
along gradients that carry each task's input covariance, and stalls when that is far from round.
Here the heads come from one batch, and the gradient from another, whitened by its covariance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocular_safety.arrays import Floats


@dataclass(frozen=True)
class Moments:
    """Of one batch of one task. A ridge may be added to `inputs`."""

    inputs: Floats  # sum of x x'
    outputs: Floats  # sum of y x'

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.inputs + other.inputs, self.outputs + other.outputs)


def fit_head(basis: Floats, batch: Moments) -> Floats:
    """A task's few numbers: [output][rank], by least squares."""
    return np.linalg.solve(basis @ batch.inputs @ basis.T, basis @ batch.outputs.T).T


def learn_basis(tasks: Sequence[Sequence[Moments]], start: Floats, rounds: int = 40) -> Floats:
    """[rank][input], with orthonormal rows. Each task needs two or more independent batches."""
    basis = np.linalg.qr(start.T)[0].T
    solutions = [[np.linalg.solve(b.inputs, b.outputs.T).T for b in batches] for batches in tasks]
    for turn in range(rounds):
        heads = np.vstack([fit_head(basis, batches[turn % len(batches)]) for batches in tasks])
        # The whitened gradient of a task is head' (head @ basis - its own least squares).
        own = np.vstack([solved[(turn + 1) % len(solved)] for solved in solutions])
        gradient = heads.T @ (heads @ basis - own)
        # A falling rate averages over the batches, rather than follow the last.
        rate = min(1.0, 4.0 / (turn + 1)) / max(np.linalg.norm(heads, 2) ** 2, 1e-30)
        basis = np.linalg.qr((basis - rate * gradient).T)[0].T
    return np.asarray(basis)
