"""Writes what `drive` hears into an MCAP bag, and notes on which floor that was."""

import contextlib
import functools
import itertools
import re
import shutil
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from ocular_safety.errors import InputError
from ocular_safety.files import write_atomically
from ocular_safety.logs.serialiser import Serialiser
from ocular_safety.logs.unfinished import OPEN_MARK, is_unfinished
from ocular_safety.parameters.schema import Parameters
from ocular_safety.parameters.yaml_files import read_yaml
from ocular_safety.stack.component import Component, Port
from ocular_safety.stack.ports import Ports

_FLOOR = "floor"


def logged_ports(ports: Ports) -> list[Port]:
    """Every topic that the parameters name, once."""
    by_topic = {each.topic: each for each in ports.every()}
    return [port for topic, port in by_topic.items() if topic]


def bag_topic(port: Port, namespace: str = "") -> str:
    is_absolute = port.topic.startswith("/")
    return port.topic if is_absolute else "/" + f"{namespace.strip('/')}/{port.topic}".lstrip("/")


def floor_of(path: Path) -> str:
    """The floor that `drive` noted in this bag; empty for any other log."""
    if not (path.is_dir() or path.suffix in (".mcap", ".yaml")):
        return ""
    folder = path if path.is_dir() else path.parent
    if is_unfinished(folder):
        return (folder / OPEN_MARK).read_text(encoding="utf-8", errors="replace").strip()
    if not (metadata := folder / "metadata.yaml").is_file():
        return ""
    found = read_yaml(metadata)
    for key in ("rosbag2_bagfile_information", "custom_data", _FLOOR):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, str) else ""


class DriveLog(contextlib.AbstractContextManager["DriveLog"]):
    """`folder`/FLOOR_N, with the first N that is free. An error in the drive leaves it whole, and
    a kill loses only its last megabyte.
    """

    def __init__(self, folder: Path, floor: str, namespace: str = "") -> None:
        if not re.fullmatch(r"\w[\w-]{0,39}", floor):
            raise InputError(f"--floor needs up to 40 letters, digits, _ or -, not {floor!r:.60}")
        folder.mkdir(parents=True, exist_ok=True)
        names = (folder / f"{floor}_{number}" for number in itertools.count(1))
        self.path = next(name for name in names if not name.exists())
        self.is_wanted = True
        self._types, self._namespace = get_typestore(Stores.ROS2_JAZZY), namespace
        self._bag = Writer(self.path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._bag.set_custom_data(_FLOOR, floor)
        self._bag.open()
        write_atomically(self.path / OPEN_MARK, floor.encode())
        self._connections: dict[Port, Any] = {}
        self._serialiser = Serialiser(self._types)

    def __exit__(self, *exception: object) -> None:
        self._bag.close()
        (self.path / OPEN_MARK).unlink()
        if not self.is_wanted:
            shutil.rmtree(self.path)

    def listener(self, parameters: Parameters) -> Component:
        """Logs in lockstep, where there is no ROS to serialise the records."""
        ports = logged_ports(Ports(parameters))
        return Component(
            [(port, functools.partial(self._write_record, port)) for port in ports], []
        )

    def write(self, now: float, port: Port, data: bytes | memoryview) -> None:
        if port.message not in self._types.fielddefs:  # a converter's own type
            return
        if port not in self._connections:
            self._connections[port] = self._bag.add_connection(
                bag_topic(port, self._namespace), port.message, typestore=self._types
            )
        self._bag.write(self._connections[port], round(now * 1e9), data)

    def _write_record(self, port: Port, now: float, record: Any) -> None:
        self.write(now, port, self._serialiser.serialise(port, record))
