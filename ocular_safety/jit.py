"""Compiles the hot loops with numba, and caches them on disk."""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# One element of a structured array. Kernels read its fields as attributes.
Struct = Any
Structs = NDArray[np.void]


def struct(**fields: Any) -> np.dtype[np.void]:
    """A layout that hands many named values to a kernel as one argument."""
    return np.dtype(list(fields.items()), align=True)


@functools.cache
def _cache_folder() -> str:
    # numba notices a change only in a kernel's own file, not in the kernels or layouts that it
    # uses, so the folder is named after all of them.
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"ocular_safety.jit" in source:
            digest.update(source)
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(home) / "ocular_safety"
    return str(Path(root) / digest.hexdigest()[:16])


def kernel(function: Function) -> Function:
    """`numba.njit` that keeps the function's type, and IEEE rules for NaN and division by zero."""
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder()
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = previous
