"""The scenarios of `demo`, one file each, with every node as a process of its own.

Each has `show(request)`, which saves the animation and returns a summary for each run by name.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Request:
    out: Path
    world: Path | None
    seed: int
    gui: bool
    say: Callable[[str], None]
