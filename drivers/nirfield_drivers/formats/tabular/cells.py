"""The text columns beside the spectra: their names, their cells, and which of them is the sample."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from unicodedata import normalize

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.options import ReadOptions
from nirfield_drivers.formats.source import listing
from nirfield_drivers.formats.tables import Columns
from nirfield_drivers.formats.tabular.numbers import Mark, decimal_mark, is_missing, is_number, plain_value
from nirfield_drivers.formats.vocabulary import (
    QUANTITY_COLUMN,
    UNIT_COLUMN,
    key,
    names_file,
    summary_in,
)
from nirfield_drivers.table import ORIGIN_COLUMNS

_RESERVED = ("sample", "replicate", "set", "label", "file", *ORIGIN_COLUMNS, UNIT_COLUMN, QUANTITY_COLUMN)
_SPELLINGS = {key(name): name for name in _RESERVED} | {"rep": "replicate"}
_FORMULA_START = tuple("=+-@\t\r")
UNNAMED = "column {}"


def guarded(cell: str) -> str:
    """With the apostrophe that keeps a spreadsheet from running it."""
    return f"'{cell}" if cell.lstrip("'").startswith(_FORMULA_START) and not is_number(cell) else cell


def _cleaned(cell: str) -> str:
    cell = normalize("NFC", cell).strip()
    is_guarded = cell.startswith("'") and (guarded(cell[1:]) == cell or bool(summary_in(cell[1:])))
    return cell[1:] if is_guarded else cell


def is_reserved(heading: str) -> bool:
    return key(heading) in _SPELLINGS


def named_columns(headings: Sequence[str | None], rows: Sequence[Sequence[str]]) -> Columns:
    """A column whose heading is None is skipped."""
    columns: Columns = {}
    for index, heading in enumerate(headings):
        if heading is None:
            continue
        cells = [_cleaned(row[index]) if index < len(row) else "" for row in rows]
        name = "file" if names_file(heading) else _SPELLINGS.get(key(heading), _cleaned(heading))
        if name == "time" and not all(map(_is_iso_time, filter(None, cells))):
            name = "time as written" if heading == "time" else heading
        if name or any(cells):
            name = name or UNNAMED.format(index + 1)
            if columns.setdefault(name, cells) != cells:
                raise FormatError(f"It has two columns called {name}. Rename one.")
    return columns


def _is_iso_time(cell: str) -> bool:
    try:
        return bool(datetime.fromisoformat(cell))
    except ValueError:
        return False


def are_measurements(cells: list[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell)]
    return not known or (all(map(is_number, known)) and not all(map(str.isdecimal, known)))


def tidied(columns: Columns, options: ReadOptions, table_mark: Mark | None) -> Columns:
    """With decimal points in lab values, and our spelling of the words that we act on."""
    tidy = dict(columns)
    for name, cells in columns.items():
        if name == "set":
            tidy[name] = [cell.casefold() for cell in cells]
        elif name == "replicate":
            tidy[name] = [re.sub(r"^(\d+)[.,]0+$", r"\1", cell) for cell in cells]
        elif name not in _RESERVED and _are_mostly_numbers(cells):
            marks = decimal_mark(cells) or table_mark, options.decimal
            tidy[name] = ["" if is_missing(cell) else plain_value(cell, *marks) or cell for cell in cells]
    return tidy


def _are_mostly_numbers(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and 2 * numbers >= len(cells) - sum(map(is_missing, cells))


def near_spellings(columns: Columns) -> list[str]:
    """Notes on labels that may be one class typed in two ways."""
    labels = list(dict.fromkeys(columns.get("label", [])))
    bare = [normalize("NFKC", label).casefold().rstrip(".") for label in labels]
    counts = Counter(bare)
    alike = [label for label, spelling in zip(labels, bare, strict=True) if counts[spelling] > 1]
    return (
        [f"These labels differ only in spelling, and count as different: {listing(alike)}."] if alike else []
    )


def cell_text(value: object) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
