"""Robust control: the gain with the least bound on its cost, over all the sampled models.

    minimise    tr(Q X) + tr(Z)
    subject to  X − I ⪰ (A X + B Y) X⁻¹ (A X + B Y)'  for each model,  Z ⪰ Y X⁻¹ Y'

X bounds the state's covariance on every model at once, and K = Y X⁻¹.
"""

import functools
import warnings
from typing import Any

import cvxpy as cp
import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.studies.randomization.system import SIZE, STATE_COST

MODELS = 30
# Where cvxpy has it, its default takes forty times as long to compile this programme.
_BACKEND = getattr(cp, "COO_CANON_BACKEND", None)


@functools.cache
def _programme(count: int) -> tuple[Any, Any, Any, Any]:
    """With the models as a parameter, cvxpy compiles it once."""
    models = cp.Parameter((count * SIZE, 2 * SIZE))
    x, z = (cp.Variable((SIZE, SIZE), symmetric=True) for _ in range(2))
    y = cp.Variable((SIZE, SIZE))
    constraints = [cp.bmat([[z, y], [y.T, x]]) >> 0]
    for row in range(0, count * SIZE, SIZE):
        closed = models[row : row + SIZE] @ cp.vstack([x, y])
        constraints.append(cp.bmat([[x - np.eye(SIZE), closed], [closed.T, x]]) >> 0)
    return (
        cp.Problem(cp.Minimize(STATE_COST * cp.trace(x) + cp.trace(z)), constraints),
        models,
        x,
        y,
    )


def robust_gain(models: Floats) -> Floats | None:
    """None if no common X exists, or the solver finds none."""
    problem, parameter, x, y = _programme(len(models))
    parameter.value = models.reshape(-1, 2 * SIZE)
    try:
        with warnings.catch_warnings():
            # The gain is judged on the true system, so an inexact one needs no warning.
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.solve(solver=cp.CLARABEL, warm_start=False, canon_backend=_BACKEND)
    except cp.SolverError:
        return None
    return None if x.value is None else np.asarray(np.linalg.solve(x.value, y.value.T).T)
