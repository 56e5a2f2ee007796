"""Writes a draft as a commented parameter file."""

import re
import textwrap
from typing import Any

import yaml

from ocular_safety.importing.draft import Draft

_WIDTH = 100


def render(draft: Draft) -> str:
    lines = _comment("Made by `ocular-safety import`. Validate it with `ocular-safety check`.")
    for title, items in notes(draft).items():
        lines += ["#", f"# {title}:"]
        for item in items:
            lines += _comment(item, "#   - ", "#     ")
    lines += ["/**:", "  ros__parameters:"]
    blocks: dict[str, list[str]] = {}
    for name, found in draft.values.items():
        group, _, key = name.rpartition(".")
        indent = " " * (6 if group else 4)
        block = blocks.setdefault(group or name, [f"    {_key(group)}:"] if group else [])
        origin = f"  # {_printable(found.origin)}" if found.origin else ""
        block.append(f"{indent}{key}: {_value(found.value)}{origin}")
    return "\n".join([*lines, *(line for block in blocks.values() for line in block), ""])


def notes(draft: Draft) -> dict[str, list[str]]:
    sections = {
        "Check": draft.warnings,
        "Not carried over": draft.not_carried,
        "Wiring": draft.wiring,
    }
    return {title: list(map(_printable, items)) for title, items in sections.items() if items}


def _comment(text: str, first: str = "# ", rest: str = "# ") -> list[str]:
    wrapper = textwrap.TextWrapper(_WIDTH, first, rest, break_long_words=False)
    wrapper.break_on_hyphens = False
    return wrapper.wrap(text)


def _printable(text: str) -> str:
    """A line break in a user's text would end the comment, and what follows would be YAML."""
    return "".join(each if each.isprintable() else " " for each in text)


def _key(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z]\w+", name) and yaml.safe_load(name) == name
    return name if is_plain else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    style = '"' if isinstance(value, str) else None
    text = yaml.safe_dump(value, default_style=style, width=float("inf"), allow_unicode=True)
    return text.splitlines()[0]
