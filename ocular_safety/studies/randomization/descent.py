"""Domain randomization: stochastic gradient descent on the cost, one sampled model a step.

    gradient = 2 (K + B' P (A + B K)) S

P is the gain's value matrix and S the state's covariance, both on that model.
"""

import math

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.jit import kernel
from ocular_safety.studies.randomization.system import SIZE, STATE_COST

STEPS = 10_000
_RATE = 5e-4  # over the root of the step's number
_DOUBLINGS = 24  # each doubles the number of terms in the Lyapunov series
_NEGLIGIBLE, _DIVERGED = 1e-9, 1e12  # the squared size of a power of A + B K


@kernel
def _multiply(left: Floats, right: Floats, total: Floats, is_added: bool) -> None:
    """Puts the product in `total`, or adds it. At this size BLAS costs far more."""
    for row in range(SIZE):
        for column in range(SIZE):
            entry = total[row, column] if is_added else 0.0
            for inner in range(SIZE):
                entry += left[row, inner] * right[inner, column]
            total[row, column] = entry


@kernel
def gradient(gain: Floats, model: Floats, work: Floats) -> bool:
    """Leaves it in `work[0]`, of 7 matrices. False if the gain does not stabilise the model."""
    result, closed, power, value, covariance = work[0], work[1], work[2], work[3], work[4]
    product, squared, inputs = work[5], work[6], model[:, SIZE:]
    _multiply(inputs, gain, closed, False)
    _multiply(gain.T, gain, value, False)
    for row in range(SIZE):
        value[row, row] += STATE_COST
        for column in range(SIZE):
            closed[row, column] += model[row, column]
            power[row, column] = closed[row, column]
            covariance[row, column] = row == column
    size = math.inf
    for _ in range(_DOUBLINGS):
        _multiply(value, power, product, False)
        _multiply(power.T, product, value, True)
        _multiply(power, covariance, product, False)
        _multiply(product, power.T, covariance, True)
        _multiply(power, power, squared, False)
        power, squared, size = squared, power, 0.0
        for entry in power.flat:
            size += entry * entry
        if not _NEGLIGIBLE < size < _DIVERGED:
            break
    if not size <= _NEGLIGIBLE:
        return False
    _multiply(value, closed, product, False)
    _multiply(inputs.T, product, power, False)
    for row in range(SIZE):
        for column in range(SIZE):
            power[row, column] = 2.0 * (power[row, column] + gain[row, column])
    _multiply(power, covariance, result, False)
    return True


@kernel
def randomized_gain(start: Floats, models: Floats) -> Floats:
    """A model that the present gain does not stabilise is skipped."""
    gain, work = start.copy(), np.zeros((7, SIZE, SIZE))
    for step in range(len(models)):
        if gradient(gain, models[step], work):
            for row in range(SIZE):
                for column in range(SIZE):
                    gain[row, column] -= _RATE / math.sqrt(step + 1.0) * work[0, row, column]
    return gain
