"""Has kernels compiled by a child process, since the compiler never gives its memory back."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

from ocular_safety.parameters.schema import StackParameters
from ocular_safety.ros.processes import end_with_parent

Built = TypeVar("Built")
_CHILD = "import pickle, sys; build, parameters = pickle.load(sys.stdin.buffer); build(parameters)"


class _NotCachedError(Exception):
    pass


class _Refusal(event.Listener):  # type: ignore[misc]
    def on_start(self, event: Any) -> None:
        raise _NotCachedError

    def on_end(self, event: Any) -> None:
        pass


def from_cache(build: Callable[[StackParameters], Built], parameters: StackParameters) -> Built:
    """`build(parameters)`. If the child fails, so does the second try, which then says why."""
    try:
        with event.install_listener("numba:compile", _Refusal()):
            return build(parameters)
    except _NotCachedError:
        print("compiling, which only a first start needs", file=sys.stderr, flush=True)
    subprocess.run(
        [sys.executable, "-c", _CHILD],
        input=pickle.dumps((build, parameters)),
        stderr=subprocess.DEVNULL,
        preexec_fn=end_with_parent(),
        check=False,
    )
    return build(parameters)
