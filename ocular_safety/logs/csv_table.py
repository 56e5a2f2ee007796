"""Reads named columns from a CSV file, as spreadsheets and people save it."""

import csv
import itertools
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from ocular_safety.arrays import Floats
from ocular_safety.errors import InputError, one_line

MAX_BYTES = 2_000_000_000
_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES, _LONGEST_LINE = 100, 100_000
_SI_UNIT = re.compile(r"[(\[]\s*(s|m|rad|m/s|rad/s|m/s(\^?2|²))\s*[)\]]$")
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


class Table:
    """The header is the first line that names all of `needed`. Lines count from 1."""

    def __init__(self, file: Path, needed: Collection[str]) -> None:
        self._file = file
        try:
            if file.stat().st_size > MAX_BYTES:
                raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes")
            header_line, separator, self.names = self._header(needed)
            self._cells = pd.read_csv(
                file,
                sep=separator,
                header=None,
                names=range(len(self.names) + 1),  # the last catches what lies beyond the header
                index_col=False,
                skiprows=header_line,
                skip_blank_lines=False,
                skipinitialspace=True,
                encoding="utf-8-sig",
                low_memory=False,
            )
        except UnicodeError:
            raise InputError(f"{file} is not UTF-8 text; save it as CSV UTF-8") from None
        except (pd.errors.ParserError, csv.Error) as error:
            raise InputError(f"{file}: {one_line(error)}") from None
        self._cells.index += header_line + 1
        if (beyond := self._text(len(self.names)).first_valid_index()) is not None:
            raise InputError(f"{file}, line {beyond!s}: it has more cells than the header")

    @property
    def lines(self) -> Floats:
        return self._cells.index.to_numpy()

    def text(self, name: str) -> "pd.Series[str]":
        return self._text(self._column(name))

    def numbers(self, name: str) -> Floats:
        """NaN where a cell is empty."""
        cells = self._cells[self._column(name)]
        if cells.dtype.kind in "iuf":
            return cells.to_numpy(float)
        written = self.text(name).str.replace("−", "-")
        # Beside a decimal point, a comma may separate thousands.
        has_points = written.str.contains(".", regex=False, na=False).any()
        text = written if has_points else written.str.replace(",", ".")
        wrong = written[~text.str.fullmatch(_NUMBER, na=True)]
        if len(wrong):
            raise InputError(
                f"{self._file}, line {wrong.index[0]}: {name} needs a plain number with one kind "
                f"of decimal mark, not {wrong.iloc[0]!r:.40}"
            )
        return np.array(text.fillna("nan").tolist(), dtype=float)

    def _column(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise InputError(f"{self._file} has two columns named {name}")
        return self.names.index(name)

    def _text(self, column: int) -> "pd.Series[str]":
        text = self._cells[column].astype("string").str.strip()
        return text.mask(text == "")

    def _header(self, needed: Collection[str]) -> tuple[int, str, list[str]]:
        nearest = set(needed)
        with self._file.open(encoding="utf-8-sig") as stream:
            lines = iter(lambda: stream.readline(_LONGEST_LINE), "")
            for number, line in enumerate(itertools.islice(lines, _MOST_TITLE_LINES), 1):
                for separator in _SEPARATORS:
                    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                    names = [_plain_name(cell) for cell in cells]
                    if not (lacking := set(needed) - set(names)):
                        return number, separator, names
                    nearest = min(nearest, lacking, key=len)
        raise InputError(f"{self._file} has no header with {', '.join(sorted(nearest))}")


def _plain_name(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", _SI_UNIT.sub("", cell.strip().lower())).strip("_")
