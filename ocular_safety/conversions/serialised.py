"""Reads serialised messages, whose classes `message_class` finds by name."""

import functools
import re
import struct
from collections.abc import Callable
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ocular_safety.errors import InputError

Classes = Callable[[str], type]

_IDL_NAMES = {"double": "float64", "float": "float32", "boolean": "bool", "octet": "byte"}
_TYPES = get_typestore(Stores.EMPTY)


def definition(message_type: str, message_class: Classes) -> str:
    """The text of a .msg file, which not every installation keeps."""
    kind: Any = message_class(message_type)
    lines = []
    for name, field in kind.get_fields_and_field_types().items():
        element, brackets, size = re.sub(r"sequence<([^,>]*).*", r"\1[]", field).partition("[")
        lines.append(f"{_IDL_NAMES.get(element, element)}{brackets}{size} {name}")
    return "\n".join(lines)


def decoder(message_type: str, message_class: Classes) -> Callable[[bytes], Any]:
    """Gives a message's twin, as a bag does, in a quarter of rclpy's time. Arrays are views."""
    _register(message_type, message_class)
    # The typestore's own call refuses the spare bytes that Fast DDS leaves after some messages.
    kind = _TYPES.get_msgdef(message_type)
    parsers = {b"\0\0": kind.deserialize_cdr_be, b"\0\1": kind.deserialize_cdr_le}

    def decode(data: bytes) -> Any:
        try:
            return parsers[data[:2]](memoryview(data)[4:], 0, kind.cls, _TYPES)[0]
        except (KeyError, ValueError, struct.error):
            raise InputError(f"the message is no {message_type} in plain CDR") from None

    return decode


@functools.cache
def _register(message_type: str, message_class: Classes) -> None:
    """By the installed class, since types differ between releases of ROS."""
    text = definition(message_type, message_class)
    for package, name in re.findall(r"(\w+)/(\w+)", text):
        _register(f"{package}/msg/{name}", message_class)
    _TYPES.register(get_types_from_msg(text, message_type))
