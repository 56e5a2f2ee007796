"""Runs independent trials on all cores."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib

from ocular_safety.progress import Progress

Result = TypeVar("Result")


def run_trials(
    trial: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    title: str,
    progress: Progress,
) -> list[Result]:
    results = joblib.Parallel(n_jobs=-1, return_as="generator")(
        joblib.delayed(trial)(*each) for each in arguments
    )
    return list(progress(results, title, len(arguments)))
