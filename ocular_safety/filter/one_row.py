"""The QP's closed form, for when a single row binds."""

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel

_TOLERANCE = 1e-4  # as OSQP's


@kernel
def _project(gradients: Floats, low: Floats, high: Floats, row: int, x: Floats) -> None:
    """x = clip(multiplier * gradient). The row is concave and piecewise linear in the multiplier,
    so Newton's method from below meets it within one step for each variable."""
    rows, multiplier = gradients.shape[1] - 1, 0.0
    for _ in range(len(x) + 2):
        value = slope = 0.0
        for variable in range(len(x)):
            gradient, least, most = (
                gradients[variable, row],
                low[rows + variable],
                high[rows + variable],
            )
            x[variable] = min(max(multiplier * gradient, least), most)
            value += gradient * x[variable]
            if x[variable] < most if gradient > 0.0 else x[variable] > least:
                slope += gradient * gradient
        if value >= low[row] - 1e-12 or slope == 0.0:
            return
        multiplier += (low[row] - value) / slope


@kernel
def solve_one_row(gradients: Floats, low: Floats, high: Floats, x: Floats) -> bool:
    """The solution for one row is that for all, if it keeps the others. False if none does.

    It may miss one where a variable's bounds exclude zero.
    """
    rows = gradients.shape[1] - 1
    for row in range(rows):
        if low[row] <= 0.0 and row:
            continue
        _project(gradients, low, high, row, x)
        for other in range(rows):
            value = 0.0
            for variable in range(len(x)):
                value += gradients[variable, other] * x[variable]
            if not low[other] - _TOLERANCE <= value <= high[other]:
                break
        else:
            return True
    return False
