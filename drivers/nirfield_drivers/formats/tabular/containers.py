"""The tables inside a text file, a workbook or a JSON file."""

from collections.abc import Iterator

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tabular.delimited import text_rows
from nirfield_drivers.formats.tabular.numbers import is_number
from nirfield_drivers.formats.tabular.rows import GAP, Row, join

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each table of a file, by name."""
    source.used.add("decimal")
    for name, rows in _stored_sheets(source):
        for old, new in source.options.rename.items():
            rows = _renamed(source, rows, old, new)
        yield name, rows


def _renamed(source: Source, rows: Iterator[Row], old: str, new: str) -> Iterator[Row]:
    if is_number(old) or not old.strip():
        raise FormatError(f"`rename` takes text only, since {old!r} could be among the readings too.")
    word = old.strip().casefold()
    for row in rows:
        cells = row.text.split(GAP) if word in row.text.casefold() else []
        if word in (cell.strip().casefold() for cell in cells):
            source.used.add(f"rename={old}")
            yield Row(row.line, join(new if cell.strip().casefold() == word else cell for cell in cells))
        else:
            yield row


def _stored_sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    suffix = source.path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        from nirfield_drivers.formats.tabular.workbook import workbook_sheets

        source.used.add("sheet")
        yield from workbook_sheets(source)
    elif suffix == ".json":
        from nirfield_drivers.formats.tabular.records import json_rows

        yield "", json_rows(source)
    else:
        yield "", text_rows(source)
