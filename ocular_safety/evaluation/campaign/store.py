"""Keeps each finished run, under a key made of everything that could change its outcome."""

import contextlib
import dataclasses
import functools
import hashlib
import importlib.metadata
import inspect
import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import ocular_safety
from ocular_safety.conformal.risk_measures import risk_measure
from ocular_safety.errors import InputError
from ocular_safety.evaluation.campaign.runner import Outcome, Runner, Setup
from ocular_safety.resources import resource

_NEVER_IN_A_RUN = {"cli", "reports", "ros", "studies"}
_LIBRARIES = "numba", "numpy", "onnxruntime", "osqp", "pybullet", "scipy"


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


@functools.cache
def code_version() -> str:
    package = Path(ocular_safety.__file__).parent
    files = [
        file
        for file in sorted(package.rglob("*.py"))
        if file.relative_to(package).parts[0] not in _NEVER_IN_A_RUN
    ]
    files += [file for file in sorted(resource("sim").iterdir()) if file.is_file()]
    versions = [importlib.metadata.version(name).encode() for name in _LIBRARIES]
    return _digest([*map(Path.read_bytes, files), *versions])[:12]


def fingerprint(runner: Runner, setup: Setup) -> str:
    models = setup.parameters.bundle, setup.parameters.people.model
    files = runner.inputs(setup) + [Path(name) for name in models if name]
    if ":" in (measure := setup.parameters.risk_measure):  # its code is no part of `code_version`
        risk_measure(measure)  # names a module that cannot be loaded
        files.append(Path(inspect.getfile(importlib.import_module(measure.partition(":")[0]))))
    texts = (
        code_version(),
        type(runner).__module__,
        runner.model_dump_json(),
        setup.parameters.model_dump_json(exclude={"bundle"}),
        str(setup.is_own_robot),
    )
    return _digest([*map(str.encode, texts), *map(Path.read_bytes, files)])


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, outcome TEXT)")

    def get(self, key: str) -> Outcome | None:
        row = self._database.execute("SELECT outcome FROM runs WHERE key = ?", [key]).fetchone()
        return Outcome(**json.loads(row[0])) if row else None

    def put(self, key: str, outcome: Outcome) -> None:
        # NumPy's scalars become Python's.
        text = json.dumps(dataclasses.asdict(outcome), default=lambda value: value.item())
        self._database.execute("REPLACE INTO runs VALUES (?, ?)", [key, text])


@contextlib.contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "runs.sqlite"
    try:
        with contextlib.closing(sqlite3.connect(file, 60.0, isolation_level=None)) as database:
            yield Store(database)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{file}: {error}; delete it, or name another --cache") from None
