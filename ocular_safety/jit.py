"""Compiles the hot loops with numba, and caches them on disk."""

import functools
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from ocular_safety.files import user_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

# One element of a structured array. Kernels read its fields as attributes.
Struct = Any
Structs = NDArray[np.void]

_IMPORT = re.compile(r"^from (ocular_safety[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def struct(**fields: Any) -> np.dtype[np.void]:
    """A layout that hands many named values to a kernel as one argument."""
    return np.dtype(list(fields.items()), align=True)


@functools.cache
def sources_of(module: str) -> frozenset[bytes]:
    """The text of a module of this package, and of all that it imports from the package."""
    file = Path(__file__).parent.parent / f"{module.replace('.', '/')}.py"
    if not file.is_file():
        return frozenset()
    text = file.read_text(encoding="utf-8")
    imported = [
        module
        for parent, names in _IMPORT.findall(text)
        for module in (parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names)))
    ]
    return frozenset([text.encode()]).union(*map(sources_of, imported))


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache())


@functools.cache
def _cache_folder(module: str) -> str:
    # numba notices a change only in a kernel's own file, not in the kernels or layouts that it
    # uses, so the folder is named after all of them.
    used = sorted(source for source in sources_of(module) if b"ocular_safety.jit" in source)
    return str(cache_root() / hashlib.sha256(b"".join(used)).hexdigest()[:16])


def _compile(function: Function, **options: bool) -> Function:
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, _cache_folder(function.__module__)
    try:
        dispatcher = numba.njit(cache=True, error_model="numpy", **options)(function)
    finally:
        config.CACHE_DIR = previous
    # Otherwise numba compiles a kernel anew for each constant that another kernel passes to it.
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template_for(
        [numba.types.unliteral(each) for each in types], named
    )
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """`numba.njit` that keeps the function's type, and IEEE rules for NaN and division by zero."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """One that inlines what it calls, and counts no references. None of it may make an array."""
    return _compile(function, _nrt=False, forceinline=True)


def shared_kernel(function: Function) -> Function:
    """A long one that a lean kernel calls from many places, and whose one copy stays in cache."""
    return _compile(function, _nrt=False, forceinline=False)


def bind(
    function: Callable[..., Result], *fixed: Any, like: tuple[Any, ...] = ()
) -> Callable[..., Result]:
    """A kernel with its first arguments fixed, compiled for further ones `like` these.

    It skips numba's look at every argument's type, which costs more than most kernels do. So the
    caller must see that each array is contiguous, and has its example's dtype and number of axes.
    """
    dispatcher: Any = function
    types = tuple(map(dispatcher.typeof_pyval, fixed + like))
    return functools.partial(dispatcher.compile(types), *fixed)
