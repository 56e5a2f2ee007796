"""Runs independent trials on all cores, or on a Dask cluster."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib

from ocular_safety.errors import InputError
from ocular_safety.progress import Progress

Result = TypeVar("Result")
_CONNECT_TIMEOUT = 10.0  # s


def _tidily(trial: Callable[..., Result], *arguments: Any) -> Result:
    """A run leaves megabytes in few objects, which the collector would not come for."""
    result = trial(*arguments)
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()  # so that later collections skip the libraries
    return result


def stream_trials(
    trial: Callable[..., Result], arguments: Sequence[tuple[Any, ...]]
) -> Iterator[Result]:
    """Each result in turn, as soon as it is there."""
    yield from joblib.Parallel(n_jobs=-1, return_as="generator")(
        joblib.delayed(_tidily)(trial, *each) for each in arguments
    )


def run_trials(
    trial: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    title: str,
    progress: Progress,
) -> list[Result]:
    return list(progress(stream_trials(trial, arguments), title, len(arguments)))


@contextlib.contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Sends the trials within to that Dask scheduler's workers. None keeps them here."""
    if not scheduler:
        yield
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {scheduler}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield
