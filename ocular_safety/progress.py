"""How long jobs tell of their progress, without knowing who shows it."""

from collections.abc import Callable, Iterable
from typing import Any

# Wraps items as they come, given a title and their number.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def silent(items: Iterable[Any], title: str, total: int) -> Iterable[Any]:
    return items
