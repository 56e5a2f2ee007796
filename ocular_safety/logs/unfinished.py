"""Reads the log of a `drive` that was killed or lost power, which lacks its index and metadata."""

import contextlib
import os
import shutil
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ocular_safety.errors import InputError

OPEN_MARK = "unfinished"  # a file in the folder of a bag that is open; it names the floor
_MAGIC = b"\x89MCAP0\r\n"
_RECORD_HEAD = struct.Struct("<BQ")  # an MCAP record's opcode and length
_FOOTER, _FOOTER_LENGTH = 2, 20


def is_unfinished(folder: Path) -> bool:
    return (folder / OPEN_MARK).is_file()


@contextlib.contextmanager
def finished_copy(folder: Path) -> Iterator[Path]:
    """Its whole records, and a footer. The original stays as it is: it may still be growing."""
    written = [file for file in folder.glob("*.mcap") if file.stat().st_size]
    if not written:
        raise InputError("its drive was killed before anything was written")
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary, "log.mcap")
        shutil.copyfile(written[0], copy)
        with copy.open("r+b") as stream:
            size, end = stream.seek(0, os.SEEK_END), len(_MAGIC)
            while end + _RECORD_HEAD.size <= size:
                stream.seek(end)
                opcode, length = _RECORD_HEAD.unpack(stream.read(_RECORD_HEAD.size))
                # A loss of power may leave zeros, which are no record.
                if opcode in (0, _FOOTER) or end + _RECORD_HEAD.size + length > size:
                    break
                end += _RECORD_HEAD.size + length
            stream.truncate(stream.seek(end))
            stream.write(
                _RECORD_HEAD.pack(_FOOTER, _FOOTER_LENGTH) + bytes(_FOOTER_LENGTH) + _MAGIC
            )
        yield copy
