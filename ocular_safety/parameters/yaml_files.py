"""Reads YAML that people wrote, refusing what would be misread in silence."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ocular_safety.errors import InputError

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_DEPTH = 30
# YAML 1.1 would make 010 eight, 1:30 ninety, and a date of 2024-01-02.
_NOT_A_NUMBER = re.compile(r"[-+]?0\d+|[-+]?\d[\d_]*(:.*|-\d.*)")


class _Loader(yaml.SafeLoader):
    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self._values = self._depth = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        """Counts an alias as all that it stands for, since a few of them can stand for billions."""
        mark, before = self.get_mark(), self._values
        is_alias = self.check_event(yaml.AliasEvent)
        if self._depth > MAX_DEPTH:
            raise _problem(f"is nested over the limit of {MAX_DEPTH} levels", mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._values += self._sizes.get(id(node), MAX_VALUES) if is_alias else 1
        self._sizes[id(node)] = self._values - before
        if self._values > MAX_VALUES:
            raise _problem(f"is over the limit of {MAX_VALUES:,} values", mark)
        return node

    def scan_plain(self) -> Any:
        """Text pasted from a web page has spaces that YAML would take into a name."""
        token = super().scan_plain()
        if re.search(r"(^|:)\xa0|\xa0$", token.value):
            raise _problem("has a no-break space: use an ordinary one", token.start_mark)
        return token

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.ScalarNode) and _NOT_A_NUMBER.fullmatch(node.value):
            return node.value
        try:
            return super().construct_object(node, deep)
        except ValueError:
            raise _problem(f"cannot read {node.value!r:.40}", node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _problem(f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, origin: str) -> Any:
    with _explained(origin):
        return yaml.load(text, _Loader)


def read_yaml(file: Path) -> Any:
    with _explained(str(file)):
        return yaml.load(_content(file), _Loader)


def read_nodes(file: Path) -> list[yaml.Node]:
    """Each document, with its scalars still as text and their lines known."""
    with _explained(str(file)):
        return list(yaml.compose_all(_content(file), _Loader))


def _content(file: Path) -> bytes:
    with file.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{file}: is over the limit of {MAX_FILE_BYTES:,} bytes")
    return content


def _problem(text: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, text, mark)


@contextlib.contextmanager
def _explained(origin: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{origin}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        problem = error.problem or ""
        if "'\\t'" in problem:
            problem = "YAML allows no tab here: use spaces"
        elif "'`'" in problem:
            problem = "remove the ``` around the text"
        elif "single document" in (error.context or ""):
            problem = "a second document starts here: remove the ---"
        raise InputError(f"{origin}: {line}{problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{origin}: is not UTF-8 text") from None
