"""A folder of short ROS 2 bags, one for each fault, of bounded number and size."""

import contextlib
import re
import tempfile
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path

from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ocular_safety.logs.recent import Entry
from ocular_safety.stack.component import Port

MOST_RECORDINGS = 20
MOST_BYTES = 500_000_000
_CAUSE = "ocular_safety_fault.txt"
_NAME = re.compile(r"fault_\d{8}T\d{6}_\d{6}Z")


class Recordings:
    def __init__(
        self, folder: Path, topics: Mapping[Port, str], definitions: Mapping[str, str]
    ) -> None:
        """`topics` has each port's name in a bag, and `definitions` the types that ROS lacks."""
        self._folder, self._topics = folder, topics
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for name, text in definitions.items():
            self._types.register(get_types_from_msg(text, name))

    def save(self, entries: Sequence[Entry], cause: str) -> Path:
        # A converter's own type of message has no definition here.
        entries = [entry for entry in entries if entry.port.message in self._types.fielddefs]
        self._folder.mkdir(parents=True, exist_ok=True)
        target = self._folder / f"fault_{datetime.now(timezone.utc):%Y%m%dT%H%M%S_%f}Z"
        with tempfile.TemporaryDirectory(prefix=".partial_", dir=self._folder) as partial:
            bag = Path(partial, target.name)
            with Writer(bag, version=8) as writer:
                connections = {
                    port: writer.add_connection(
                        self._topics[port], port.message, typestore=self._types
                    )
                    for port in dict.fromkeys(entry.port for entry in entries)
                }
                for nanoseconds, port, data in entries:
                    writer.write(connections[port], nanoseconds, data)
            (bag / _CAUSE).write_text(f"{cause}\n", encoding="utf-8")
            bag.rename(target)
        self._prune(target)
        return target

    def _prune(self, newest: Path) -> None:
        """Deletes only files that `save` wrote, so a renamed recording is kept."""
        older = [
            bag
            for bag in sorted(self._folder.iterdir(), reverse=True)
            if _NAME.fullmatch(bag.name)
            and bag != newest  # a robot's clock may have been set back
            and not bag.is_symlink()
            and (bag / _CAUSE).is_file()
        ]
        size = 0
        for count, bag in enumerate([newest, *older]):
            files = [bag / name for name in (f"{bag.name}.db3", "metadata.yaml", _CAUSE)]
            size += sum(file.stat().st_size for file in files if file.exists())
            if count and (count >= MOST_RECORDINGS or size > MOST_BYTES):
                for file in files:
                    file.unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # someone has put a file of theirs in it
                    bag.rmdir()
