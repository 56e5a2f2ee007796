"""Turns records into the bytes of their messages, where there is no ROS to do it."""

import array
import functools
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys.store import Typestore

from ocular_safety.conversions.registry import writer
from ocular_safety.stack.component import Port


class Serialiser:
    def __init__(self, types: Typestore) -> None:
        self._types = types
        self._messages: dict[Port, Any] = {}  # each is filled in again and again

    def serialise(self, port: Port, record: Any) -> memoryview:
        if port not in self._messages:
            self._messages[port] = self._blank(port.message)
        message = self._messages[port]
        writer(port.message, self._class_of)(message, record)
        for name, value in list(vars(message).items()):
            if isinstance(value, array.array):
                setattr(message, name, np.asarray(value))
        return self._types.serialize_cdr(message, port.message)

    def _class_of(self, message_type: str) -> Any:
        """Stands in for the message's class."""
        return functools.partial(self._blank, message_type)

    def _blank(self, message_type: str) -> SimpleNamespace:
        def value(kind: Nodetype, detail: Any) -> Any:
            if kind == Nodetype.NAME:
                return self._blank(detail)
            if kind == Nodetype.BASE:
                return "" if detail[0] == "string" else 0
            (element_kind, element), size = detail
            size *= kind == Nodetype.ARRAY
            return np.zeros(size, element[0]) if element_kind == Nodetype.BASE else []

        fields = self._types.fielddefs[message_type][1]
        return SimpleNamespace(**{name: value(*field) for name, field in fields})
