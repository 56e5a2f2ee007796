"""Reads ROS 2 bags, stored as sqlite3 or MCAP, and ROS 1 bags into records."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ocular_safety.conversions.registry import reader
from ocular_safety.errors import InputError, one_line
from ocular_safety.logs.unfinished import finished_copy, is_unfinished
from ocular_safety.stack.component import Port


class Bag(contextlib.AbstractContextManager["Bag"]):
    """`path` is the bag's folder, its metadata.yaml, or one .db3, .mcap or .bag file."""

    def __init__(self, path: Path) -> None:
        self._path = path.parent if path.name == "metadata.yaml" else path
        if not self._path.exists():
            raise InputError(f"bag {path}: no such file or folder")
        folder = self._path if self._path.is_dir() else self._path.parent
        if self._path.is_dir() and not (
            (folder / "metadata.yaml").is_file() or is_unfinished(folder)
        ):
            bags = [str(each.parent) for each in sorted(self._path.glob("*/metadata.yaml"))]
            advice = f"name the bags in it, such as {bags[0]}" if bags else "name its .mcap or .db3"
            raise InputError(f"the folder {path} has no metadata.yaml; {advice}")
        with self._naming_the_bag(), contextlib.ExitStack() as stack:
            source = (
                stack.enter_context(finished_copy(folder)) if is_unfinished(folder) else self._path
            )
            # Bags from before Iron do not carry their message definitions.
            types = get_typestore(Stores.ROS2_HUMBLE)
            self._reader = stack.enter_context(AnyReader([source], default_typestore=types))
            self._opened = stack.pop_all()
        self.types = {
            connection.topic: connection.msgtype
            for connection in self._reader.connections
            if connection.msgcount
        }

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    def require(self, topic: str, kinds: Collection[str]) -> None:
        if self.types.get(topic) not in kinds:
            others = [name for name, kind in self.types.items() if kind in kinds]
            raise InputError(
                f"the bag has no {' or '.join(kinds)} on {topic}; "
                f"topics of that type: {', '.join(others) or 'none'}"
            )

    def count(self, topics: Collection[str]) -> int:
        return sum(connection.msgcount for connection in self._connections(topics))

    def records(
        self, topics: Collection[str] | Mapping[str, Port]
    ) -> Iterator[tuple[float, str, Any]]:
        """The time of recording in seconds, the topic and the record, in order.

        Given each topic's port, it reads by the port's converter, where there is one.
        """
        ports = topics if isinstance(topics, Mapping) else {}
        own = {topic: port.read for topic, port in ports.items()}
        connections = self._connections(topics)
        if not connections:  # rosbags would take this for "all of them"
            return
        with self._naming_the_bag():
            for connection, nanoseconds, data in self._reader.messages(connections):
                message: Any = self._reader.deserialize(data, connection.msgtype)
                if hasattr(message, "K"):  # as ROS 1 spells it in CameraInfo
                    message.k = message.K
                read = own.get(connection.topic) or reader(connection.msgtype)
                yield nanoseconds * 1e-9, connection.topic, read(message)

    def _connections(self, topics: Collection[str]) -> list[Any]:
        return [connection for connection in self._reader.connections if connection.topic in topics]

    @contextlib.contextmanager
    def _naming_the_bag(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each storage and codec under rosbags raises its own kinds.
            raise InputError(f"bag {self._path} cannot be read: {one_line(error)}") from error
