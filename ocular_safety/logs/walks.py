"""Reads recordings of pedestrians in the layout of the ETH and UCY data: frame, person, x, y."""

import csv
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
_USUAL = [0, 1, 2, 3]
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
    if (frames % _FRAMES_A_STEP).any():
        raise InputError(f"{file} needs its frames to be {_FRAMES_A_STEP} apart, which is 0.4 s")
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
    cells = [cell.strip().replace("−", "-") for cell in cells]
    # Where a comma separates no cells, it is a decimal mark.
    return [cell if separator == "," else cell.replace(",", ".") for cell in cells if cell]


def _is_row(cells: list[str]) -> bool:
    return len(cells) == len(_COLUMNS) and all(map(_NUMBER.fullmatch, cells))


def _read_rows(file: Path) -> Floats:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes")
    try:
        lines = file.read_text("utf-8-sig").splitlines()
        first, separator = _first_row(file, lines)
        table = [(number, _cells(line, separator)) for number, line in enumerate(lines, 1)]
    except UnicodeError:
        raise InputError(f"{file} is not UTF-8 text; save it as that") from None
    except csv.Error as error:
        raise InputError(f"{file}: {error}") from None
    titles = [cells for _, cells in table[:first] if cells]
    table = [(number, cells) for number, cells in table[first:] if cells and cells[0][0] != "#"]
    for number, cells in table:
        if not (_is_row(cells) and max(abs(float(cell)) for cell in cells) <= _LARGEST):
            shown = f"{lines[number - 1]!r:.60}"
            raise InputError(f"{file}, line {number}: needs frame, person, x and y, not {shown}")
    rows = np.array([cells for _, cells in table], float)
    return rows[:, _order(file, titles[-1])] if titles else rows


def _first_row(file: Path, lines: list[str]) -> tuple[int, str]:
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in "\t;,| ":
            if _is_row(_cells(line, separator)):
                return index, separator
    raise InputError(f"{file} needs rows of four numbers: frame, person, x and y")


def _order(file: Path, above: list[str]) -> list[int]:
    """The columns' places, if the line above the rows names them. It may also be a mere title."""
    names = [cell.lower().lstrip("# ") for cell in above if cell != "#" and cell[0] not in "(["]
    order = [
        next((index for index, name in enumerate(names) if re.match(pattern, name)), -1)
        for pattern in _COLUMNS
    ]
    if sorted(order) == _USUAL:
        return order
    if len(names) != len(_USUAL) or above[0][0] == "#":
        return _USUAL
    shown = f"{' '.join(above)!r:.60}"
    raise InputError(f"{file}: its header needs to name frame, person, x and y, not {shown}")
