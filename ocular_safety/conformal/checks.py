"""Checks on the arrays that a user hands to the library."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError


def finite_array(
    name: str, values: ArrayLike, shape: tuple[int | None, ...], dtype: DTypeLike = np.float64
) -> Floats:
    """`values` as an array of `shape`, in which None stands for any length."""
    try:
        array = np.asarray(values, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers") from error
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        expected = ", ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"{name} must have shape ({expected}), not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must hold no NaN or infinity")
    return array


def check_probability(name: str, value: float) -> None:
    if not 0.0 < value < 1.0:
        raise InputError(f"{name} must lie between 0 and 1, not {value}")
