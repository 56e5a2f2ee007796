"""How `calibrate` ends, for every kind of robot."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ocular_safety.errors import InputError
from ocular_safety.files import write_atomically

if TYPE_CHECKING:
    from ocular_safety.bundle.contents import Bundle


@contextlib.contextmanager
def before_writing(output: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise InputError(f"interrupted; {output} was not touched") from None


def write_calibration(bundle: "Bundle", page: str, output: Path, report: Path) -> dict[str, str]:
    """Returns the files' names, for `--json`."""
    from ocular_safety.bundle.files import write_bundle

    write_atomically(report, page.encode())
    write_bundle(bundle, output)
    return {"bundle": str(output), "report": str(report)}
