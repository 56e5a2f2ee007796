"""Keeps what a node has learned across a restart, in a file that is tied to the bundle."""

import json
from abc import abstractmethod
from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.files import write_atomically
from ocular_safety.stack.component import Component

FORMAT_VERSION = 1
PERIOD = 1.0  # s between looks for something new to save
_MAX_BYTES = 10_000_000


class Learner(Component):
    bundle_id = ""

    @abstractmethod
    def learned(self) -> Any:
        """As JSON. Only bad news belongs here."""

    @abstractmethod
    def recall(self, learned: Any) -> None:
        """Takes all of it, or raises `ValueError` and takes none."""


class Memory:
    def __init__(self, learner: Learner, folder: Path, node: str) -> None:
        """`node` is its full name, so that two robots on one computer keep apart."""
        self._learner = learner
        self.file = folder / f"{node.strip('/').replace('/', '.')}-{learner.bundle_id}.json"
        if self.file.exists():
            self._load()
        self._saved = learner.learned()

    def save(self) -> None:
        learner, learned = self._learner, self._learner.learned()
        if learned == self._saved:
            return
        state = {"format_version": FORMAT_VERSION, "bundle": learner.bundle_id, "learned": learned}
        try:
            write_atomically(self.file, json.dumps(state, indent=2).encode())
        except OSError as error:
            learner.note(f"what was learned cannot be saved to {self.file}: {error.strerror}")
        else:
            self._saved = learned

    def _load(self) -> None:
        """Bad news that cannot be read is not dropped: the node stays off, and the filter wary."""
        try:
            if self.file.stat().st_size > _MAX_BYTES:
                raise InputError(f"it is over the limit of {_MAX_BYTES:,} bytes")
            state = json.loads(self.file.read_bytes())
            if state["format_version"] != FORMAT_VERSION:
                raise InputError(
                    f"its format version is {state['format_version']}, "
                    f"and this release reads version {FORMAT_VERSION}"
                )
            if state["bundle"] != self._learner.bundle_id:
                raise InputError("it belongs to another bundle")
            self._learner.recall(state["learned"])
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            cause = error if isinstance(error, InputError) else "it is damaged"
            raise InputError(f"{self.file}: {cause}; delete it to start afresh") from None
