"""Reads the worlds of the BARN challenge (Perille, Truong, Xiao and Stone, 2020)."""

import csv
import io
import math
from pathlib import Path
from xml.etree import ElementTree as ET

from ocular_safety.errors import InputError
from ocular_safety.simulation.world import Post

START, GOAL = (-2.25, 3.0, 1.57), (-2.25, 13.0)  # the same in every world
PATTERNS = "world_*.world", "cylinders_*.csv"
_MAX_BYTES = 5_000_000
_COLUMNS = "x", "y", "radius"


def read_posts(file: Path) -> list[Post]:
    """From BARN's Gazebo file, or from a table of x, y and radius in metres."""
    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{file}: is over the limit of {_MAX_BYTES:,} bytes")
    try:
        rows = _from_table(file) if file.suffix.lower() == ".csv" else _from_gazebo(file)
    except (ET.ParseError, csv.Error) as error:
        raise InputError(f"{file}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: is not UTF-8 text") from None
    if not rows:
        raise InputError(f"{file}: holds no cylinder")
    return [_post(f"{file}: {where}", texts) for where, texts in rows]


def _post(where: str, texts: list[str]) -> Post:
    try:
        x, y, radius = (float(text.replace(",", ".").replace("−", "-")) for text in texts)
    except ValueError:
        x = y = radius = math.nan
    if not (abs(x) + abs(y) < 50.0 and 0.0 < radius < 5.0):
        raise InputError(f"{where} needs x, y and a radius in metres, not {texts!r:.60}")
    return x, y, radius


def _from_gazebo(file: Path) -> list[tuple[str, list[str]]]:
    rows = []
    for model in ET.parse(file).iterfind("world/model"):
        if radius := model.findtext("link/collision/geometry/cylinder/radius"):
            place = model.findtext("pose", "0 0").split()[:2]
            rows.append((f"model {model.get('name')!r:.40}", [*place, radius]))
    return rows


def _from_table(file: Path) -> list[tuple[str, list[str]]]:
    text = file.read_text(encoding="utf-8-sig")
    for separator in ",;\t|":
        table = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for header in table:
            names = [name.strip().lower() for name in header]
            if all(names.count(name) == 1 for name in _COLUMNS):
                columns = [names.index(name) for name in _COLUMNS]
                return [
                    (
                        f"line {table.line_num}",
                        [row[i] for i in columns]
                        if len(row) == len(names)
                        else [separator.join(row)],
                    )
                    for row in table
                    if "".join(row).strip()
                ]
    raise InputError(f"{file}: needs a header that names x, y and radius")
