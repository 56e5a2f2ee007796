"""The QP's closed forms: one variable is free, one row binds, or two rows do."""

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel, lean_kernel

_TOLERANCE = 1e-4  # as OSQP's
_PARALLEL = 1e-9  # the squared sine between two rows


@kernel
def _solve_on_path(gradients: Floats, low: Floats, high: Floats, x: Floats) -> bool:
    """With one variable free, each row is a bound on it. False if more are free, or none fits."""
    rows = gradients.shape[1] - 1
    for variable in range(1, len(x)):
        if not low[rows + variable] == high[rows + variable] == 0.0:
            return False
        x[variable] = 0.0
    least, most = low[rows], high[rows]
    for row in range(rows):
        gradient = gradients[0, row]
        if gradient > 0.0:
            least = max(least, low[row] / gradient)
        elif gradient < 0.0:
            most = min(most, low[row] / gradient)
        elif low[row] > 0.0:
            return False
    x[0] = min(max(0.0, least), most)
    return bool(least <= most)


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
def _intersect(
    gradients: Floats, low: Floats, high: Floats, pair: tuple[int, int], x: Floats
) -> bool:
    """The nearest point on two rows. False if either need not bind there, or a bound must."""
    rows, (first, second) = gradients.shape[1] - 1, pair
    own = shared = other = 0.0
    for variable in range(len(x)):
        own += gradients[variable, first] ** 2
        shared += gradients[variable, first] * gradients[variable, second]
        other += gradients[variable, second] ** 2
    determinant = own * other - shared * shared
    on_first = (other * low[first] - shared * low[second]) / determinant
    on_second = (own * low[second] - shared * low[first]) / determinant
    is_optimal = determinant > _PARALLEL and on_first >= 0.0 and on_second >= 0.0
    for variable in range(len(x)):
        x[variable] = (
            on_first * gradients[variable, first] + on_second * gradients[variable, second]
        )
        is_optimal &= low[rows + variable] <= x[variable] <= high[rows + variable]
    return bool(is_optimal)


@kernel
def _most_broken(gradients: Floats, low: Floats, high: Floats, x: Floats) -> int:
    """The row that x misses by most, or -1 if it keeps them all."""
    worst, most = -1, _TOLERANCE
    for row in range(gradients.shape[1] - 1):
        value = 0.0
        for variable in range(len(x)):
            value += gradients[variable, row] * x[variable]
        shortfall = max(low[row] - value, value - high[row])
        if not shortfall <= most:
            worst, most = row, shortfall
    return worst


@lean_kernel
def solve_closed_form(gradients: Floats, low: Floats, high: Floats, x: Floats) -> bool:
    """The solution for one row, or for two, is that for all if it keeps the others.

    False if none is found, though there may be one.
    """
    if _solve_on_path(gradients, low, high, x):
        return True
    for row in range(gradients.shape[1] - 1):
        if low[row] <= 0.0 and row:
            continue
        _project(gradients, low, high, row, x)
        broken = _most_broken(gradients, low, high, x)
        if broken < 0 or (
            _intersect(gradients, low, high, (row, broken), x)
            and _most_broken(gradients, low, high, x) < 0
        ):
            return True
    return False
