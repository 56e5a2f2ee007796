"""Reads recordings of pedestrians in the layout of the ETH and UCY data: frame, person, x, y."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError
from ocular_safety.records.walks import Walk

MAX_BYTES = 20_000_000
_FRAMES_A_STEP = 10
_SUFFIXES = ".txt", ".csv", ".tsv"
_NOTES = re.compile(r"\.|source|readme|licen[cs]e", re.IGNORECASE)
_COLUMNS = r"frame", r"person|ped|track|agent|id", r"(pos\w*?)?x(?![a-z])", r"(pos\w*?)?y(?![a-z])"
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_MOST_TITLE_LINES = 100
_LARGEST = 1e9


def scene_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in _SUFFIXES and file.is_file() and not _NOTES.match(file.name)
    ]
    if not files:
        raise InputError(
            f"{folder} holds no recording: a {', '.join(_SUFFIXES)} file for each scene"
        )
    return files


def read_walks(file: Path) -> list[Walk]:
    """Someone who is missing for a step starts a new walk. The steps count from the first frame."""
    rows = np.unique(_read_rows(file), axis=0)
    frames, people = rows[:, 0] - rows[:, 0].min(), rows[:, 1]
    if (odd := rows[frames % _FRAMES_A_STEP != 0.0, 0]).size:
        raise InputError(
            f"{file} needs its frames to be {_FRAMES_A_STEP} apart, which is 0.4 s, "
            f"and has {rows[0, 0]:g} and {odd[0]:g}"
        )
    order = np.lexsort((frames, people))
    rows, steps = rows[order], (frames[order] // _FRAMES_A_STEP).astype(int)
    is_same = np.diff(rows[:, 1]) == 0
    if (twice := np.flatnonzero(is_same & (np.diff(steps) == 0))).size:
        frame, person = rows[twice[0], :2]
        raise InputError(f"{file} has person {person:g} in two places in frame {frame:g}")
    starts = np.flatnonzero(np.r_[True, ~is_same | (np.diff(steps) > 1)])
    parts = np.split(rows[:, 2:], starts[1:])
    return [Walk(int(steps[start]), part) for start, part in zip(starts, parts, strict=True)]


def _cells(line: str, separator: str) -> list[str]:
    cells = line.split() if separator == " " else next(csv.reader([line], delimiter=separator), [])
    # Where a comma separates no cells, it is a decimal mark.
    decimal = "." if separator == "," else ","
    return [cell.strip().replace("−", "-").replace(decimal, ".") for cell in cells]


def _read_rows(file: Path) -> Floats:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes")
    try:
        lines = file.read_text("utf-8-sig").splitlines()
        first, separator = _first_row(file, lines)
        table = [_cells(line, separator) for line in lines]
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as that") from None
    except csv.Error as error:
        raise InputError(f"{file}: {error}") from None
    order, rows = _named_columns(file, table[:first]), []
    for index, cells in enumerate(table[first:], first):
        filled = [cell for cell in cells if cell]
        if not filled or filled[0][0] == "#":
            continue
        wanted = [cells[place] for place in order if place < len(cells)] if order else filled
        numbers = [float(cell) if _NUMBER.fullmatch(cell) else math.inf for cell in wanted]
        if len(numbers) != len(_COLUMNS) or max(map(abs, numbers)) > _LARGEST:
            shown = f"{lines[index]!r:.60}"
            raise InputError(f"{file}, line {index + 1}: needs frame, person, x and y, not {shown}")
        rows.append(numbers)
    return np.array(rows)


def _first_row(file: Path, lines: list[str]) -> tuple[int, str]:
    """One damaged cell does not turn it into a title."""
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in "" if line.lstrip().startswith("#") else "\t;,| ":
            cells = _cells(line, separator)
            if sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= len(_COLUMNS) - 1:
                return index, separator
    raise InputError(f"{file} needs rows of four numbers: frame, person, x and y")


def _named_columns(file: Path, above: list[list[str]]) -> list[int]:
    """The columns' places, if a line above the rows names them; empty if none tries to."""
    above = [cells for cells in above if any(cells)]
    for cells in reversed(above):
        names = [cell.lower().lstrip("# ") for cell in cells if cell[:1] != "(" and cell != "#"]
        order = [
            next((index for index, name in enumerate(names) if re.match(pattern, name)), -1)
            for pattern in _COLUMNS
        ]
        if min(order) >= 0:
            return order
    if above and sum(map(bool, above[-1])) == len(_COLUMNS) and above[-1][0][:1] != "#":
        shown = f"{' '.join(above[-1])!r:.60}"
        raise InputError(f"{file}: its header needs to name frame, person, x and y, not {shown}")
    return []
