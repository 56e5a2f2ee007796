"""Another node's parameters, each read as the type that is asked for."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ocular_safety.errors import InputError

T = TypeVar("T")

_PLACEHOLDER = re.compile(
    r"\$[({]|\{\{|<\w+>|^@\w+@$|^((substitute|replace|change)_?me|todo)$", re.IGNORECASE
)
_FLAGS = {
    **dict.fromkeys(["true", "yes", "on", "y"], True),
    **dict.fromkeys(["false", "no", "off", "n"], False),
}
_UNSET = "", "~", "null"


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    origin: str


@dataclass
class Settings:
    """`written` has every occurrence of each name, as text. As in ROS, the last one counts.

    A getter gives None for what is absent, or left for a launch file to fill in.
    """

    name: str
    warn: Callable[[str], None]
    written: dict[str, list[Found[Any]]] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.written)

    def text(self, key: str) -> Found[str] | None:
        return self.get(key, _text, "text")

    def topic(self, key: str) -> Found[str] | None:
        return self.get(key, lambda value: re.sub("^~/", f"{self.name}/", _text(value)), "a topic")

    def number(self, key: str) -> Found[float] | None:
        """NaN is how ros2_control says that there is no limit."""
        found = self.get(key, _number, "a number")
        return found if found and math.isfinite(found.value) else None

    def axes(self, key: str) -> Found[list[float]] | None:
        return self.get(key, _axes, "three numbers")

    def flag(self, key: str) -> Found[bool] | None:
        return self.get(key, lambda value: _FLAGS[_text(value).lower()], "true or false")

    def is_off(self, key: str) -> bool:
        found = self.flag(key)
        return found is not None and not found.value

    def names(self, key: str) -> list[str]:
        """From a list, or from a string with spaces as costmaps have."""
        found = self.get(key, _names, "a list of names")
        return found.value if found else []

    def matching(self, pattern: str) -> list[str]:
        return [key for key in self.written if re.fullmatch(pattern, key)]

    def get(self, key: str, convert: Callable[[Any], T], needs: str) -> Found[T] | None:
        if key not in self.written:
            return None
        self.read.add(key)
        last = self.written[key][-1]
        if _is_placeholder(last.value):
            self.warn(f"{last.origin} is the placeholder {last.value!r:.60}, and was not used.")
            return None
        if last.value in _UNSET:
            return None
        try:
            value = convert(last.value)
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{last.origin} needs {needs}, not {last.value!r:.80}") from None
        for other in self.overridden(key):
            self.warn(
                f"{last.origin} is {last.value!r:.60}, which overrides the earlier "
                f"{other.value!r:.60} {other.origin.removeprefix(f'{self.name}.{key} ')}."
            )
        return Found(value, last.origin)

    def overridden(self, key: str) -> list[Found[Any]]:
        found = self.written.get(key, [])
        return [
            each
            for each in found[:-1]
            if _spelling(each.value) != _spelling(found[-1].value)
            and not _is_placeholder(each.value)
        ]


def _is_placeholder(value: Any) -> bool:
    return any(_PLACEHOLDER.search(str(each)) for each in _items(value))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _spelling(value: Any) -> str:
    """The same for 1 and 1.0, True and true, and a list and its string."""
    text = re.sub(r"[\s'\"]", "", str(value).lower())
    return re.sub(r"\d+\.?\d*", lambda number: str(float(number[0])), text)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _number(value: Any) -> float:
    return float(re.sub(r"(?i)\.(nan|inf)$", r"\1", _text(value)))


def _axes(value: Any) -> list[float]:
    numbers = [_number(each) for each in _items(value)]
    if len(numbers) not in (3, 6) or not all(map(math.isfinite, numbers)):
        raise ValueError
    return [numbers[0], numbers[1], numbers[-1]]  # of six, the last is the turn


def _names(value: Any) -> list[str]:
    names = value.split() if isinstance(value, str) else map(_text, value)
    return list(dict.fromkeys(filter(None, names)))
