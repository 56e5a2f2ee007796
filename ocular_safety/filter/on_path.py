"""The QP's closed form, for when the correction may not leave the commanded path."""

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel


@kernel
def solve_on_path(gradients: Floats, low: Floats, high: Floats, x: Floats) -> bool:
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
