"""Reads YAML that people wrote, refusing what would be misread in silence."""

from pathlib import Path
from typing import Any

import yaml

from ocular_safety.errors import InputError

MAX_FILE_BYTES = 1_000_000


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(file: Path) -> Any:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file}: is over the limit of {MAX_FILE_BYTES:,} bytes")
        return yaml.load(file.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{file}: {line}{error.problem}") from None
    except yaml.YAMLError:
        raise InputError(f"{file}: is not UTF-8 text") from None
