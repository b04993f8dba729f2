"""The tables inside a text file, a workbook or a JSON file."""

from collections.abc import Iterator

from nirfield_drivers.formats.source import Source
from nirfield_drivers.formats.tabular.delimited import text_rows
from nirfield_drivers.formats.tabular.rows import Row

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each table of a file, by name."""
    suffix = source.path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        from nirfield_drivers.formats.tabular.workbook import workbook_sheets

        yield from workbook_sheets(source)
    elif suffix == ".json":
        from nirfield_drivers.formats.tabular.records import json_rows

        yield "", json_rows(source)
    else:
        yield "", text_rows(source)
