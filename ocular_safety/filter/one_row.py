"""The QP's closed form, for when at most one row binds."""

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel

_ROUNDING = 1e-9


@kernel
def _shortfall(gradients: Floats, low: Floats, x: Floats, row: int) -> float:
    value = low[row]
    for variable in range(len(x)):
        value -= gradients[variable, row] * x[variable]
    return float(value)


@kernel
def solve_one_row(gradients: Floats, low: Floats, high: Floats, x: Floats) -> bool:
    """With one row and the bounds, x = clip(multiplier * gradient).

    If that satisfies the other rows too, it is the optimum of the whole problem.
    """
    rows = gradients.shape[1] - 1
    for row in range(rows):
        multiplier = 0.0
        # Each step either meets the row, or takes one more variable to its bound.
        for _ in range(len(x) + 2):
            slope = 0.0
            for variable in range(len(x)):
                gradient, bound = gradients[variable, row], rows + variable
                x[variable] = min(max(multiplier * gradient, low[bound]), high[bound])
                is_spent = (
                    x[variable] >= high[bound] if gradient > 0.0 else x[variable] <= low[bound]
                )
                slope += 0.0 if is_spent else gradient * gradient
            shortfall = _shortfall(gradients, low, x, row)
            if shortfall <= _ROUNDING or slope == 0.0:
                break
            multiplier += shortfall / slope
        is_feasible = True
        for other in range(rows):
            is_feasible &= _shortfall(gradients, low, x, other) <= _ROUNDING
        if is_feasible:
            return True
    return False
